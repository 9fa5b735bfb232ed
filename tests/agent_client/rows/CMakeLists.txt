rowtalk_test(rows SOURCES writers_test.cpp LINK rowtalk::rows)
