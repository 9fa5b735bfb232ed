#pragma once

#include <array>

/// The wording of the prompts that hosts offer to people.
namespace rowtalk {

struct PromptSpec {
  /// What the one argument is to the schema that goes with the prompt.
  enum class Use { none, search, table };

  const char* name;
  const char* title;
  const char* description;
  Use use;
  const char* argument;
  const char* argument_description;
  const char* request;  ///< The argument follows it.
  bool writes = false;
};

inline constexpr std::array kPrompts = {
    PromptSpec{"explore", "Explore the database", "What it holds, and what to ask of it.",
               PromptSpec::Use::none, "", "",
               "Give me a short tour of this database: what it is about, its main tables and how "
               "they join, and five questions that it could answer. Change nothing."},
    PromptSpec{"ask", "Ask a question", "Answer a question from the data, with the SQL.",
               PromptSpec::Use::search, "question", "In plain words",
               "Answer this question from the database, counting and summing in SQL, and show the "
               "SQL that you used: "},
    PromptSpec{"check_table", "Check a table", "Look for missing, repeated and odd values.",
               PromptSpec::Use::table, "table", "The table to check",
               "Look for missing values, duplicates, inconsistent spellings, outliers and broken "
               "references. Give the count of each with an example, and change nothing. The "
               "table: "},
    PromptSpec{"change", "Make a change", "Preview a change, and make it once you agree.",
               PromptSpec::Use::search, "request", "What to add, update or delete",
               "Preview this change with dry_run and tell me its effect. When I agree, make it in "
               "one call, and give me its number so that I can undo it: ",
               true},
};

}  // namespace rowtalk
