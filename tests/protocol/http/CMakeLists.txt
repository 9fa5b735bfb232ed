rowtalk_test(http SOURCES access_test.cpp calls_test.cpp limits_test.cpp rig.cpp)
