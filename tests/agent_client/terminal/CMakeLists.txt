rowtalk_test(terminal
  SOURCES input_history_test.cpp markdown_test.cpp sql_text_test.cpp styled_test.cpp table_test.cpp
          ../charts/chart_test.cpp
  LINK rowtalk::charts rowtalk::terminal)
