#pragma once

#include <string>
#include <vector>

#include "../session.hpp"

namespace rowtalk::commands {

/// What the role can see of one database, as the server's `list_tables` gives it.
struct Schema {
  struct Column {
    std::string name;
    std::string sql;  ///< Its name as SQL must spell it.
    std::string type;
    std::string traits;  ///< Such as "NOT NULL DEFAULT 0".
    bool is_key = false;
    std::string parent;  ///< The table that it refers to, if any.
  };

  struct Table {
    std::string name;
    std::string sql;
    std::string kind;
    std::string size;             ///< Such as "about 12000 rows". Empty if it is not known.
    std::vector<Column> columns;  ///< Empty if there was no time to load them.
    std::vector<std::string> remarks;
  };

  std::string dialect;
  std::vector<Table> tables;
};

/// All tables, or only `table`. Throws an Error if the server cannot say.
Schema fetch_schema(Session& session, const std::string& database, const std::string& table = "",
                    bool with_sizes = false);

/// A line for each table.
void show_tables(terminal::Terminal& terminal, const Schema& schema);

/// A line for each column of each table.
void show_columns(terminal::Terminal& terminal, const Schema& schema);

}  // namespace rowtalk::commands
