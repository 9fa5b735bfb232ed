#pragma once

#include <string>

#include "schema/describe.hpp"
#include "search.hpp"

namespace rowtalk {

struct PageSources {
  Engine& engine;
  SchemaIndex& index;
  const JoinGraph& joins;
  const Glossary& glossary;
};

/// Fits what was found into the request's `max_bytes`, the most useful first.
std::string write_page(const PageSources& sources, const SchemaRequest& request,
                       const Findings& findings);

}  // namespace rowtalk
