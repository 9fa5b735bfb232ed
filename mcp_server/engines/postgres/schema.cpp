#include "schema.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "literals.hpp"

namespace rowtalk::postgres {
namespace {

// Objects that come with PostgreSQL have oids below 16384.
constexpr const char* kRelationsSql = R"(
SELECT c.oid, n.nspname, c.relname, c.relkind, c.relispartition, pg_table_is_visible(c.oid),
  has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT, INSERT')
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 1259 AND objid = c.oid AND deptype = 'e'),
  d.description, array(SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid),
  CASE WHEN c.relkind = 'p' THEN 'partitioned by ' || pg_get_partkeydef(c.oid) END,
  array(SELECT tgname FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal ORDER BY 1),
  has_any_column_privilege(c.oid, 'SELECT'),
  CASE WHEN c.relrowsecurity THEN row_security_active(c.oid) END, c.relrowsecurity
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 1259 AND d.objsubid = 0
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
  AND n.nspname <> 'information_schema'
ORDER BY NOT pg_table_is_visible(c.oid), n.nspname, c.relname)";

constexpr const char* kColumnsSql = R"(
SELECT a.attrelid, a.attname, format_type(a.atttypid, a.atttypmod)
    || CASE WHEN t.typtype = 'd' THEN ' DOMAIN(' || concat_ws(' ', format_type(t.typbasetype, t.typtypmod),
         (SELECT string_agg(pg_get_constraintdef(oid, true), ' ') FROM pg_constraint WHERE contypid = t.oid)) || ')'
       ELSE '' END,
  t.typnotnull OR a.attnotnull AND (a.attrelid, a.attnum) NOT IN (
    SELECT conrelid, conkey[1] FROM pg_constraint WHERE contype = 'n' AND NOT convalidated AND conrelid <> 0),
  a.attgenerated <> '' OR a.attidentity = 'a',
  CASE WHEN a.attidentity <> '' THEN 'IDENTITY' ELSE pg_get_expr(f.adbin, f.adrelid, true) END,
  d.description,
  CASE WHEN t.typcategory IN ('E', 'A') THEN array(SELECT enumlabel FROM pg_enum
    WHERE enumtypid IN (t.oid, t.typelem, t.typbasetype) ORDER BY enumsortorder) END,
  t.typoutput::text, t.typelem = 114,
  has_column_privilege(c.oid, a.attnum, 'SELECT') OR NOT has_any_column_privilege(c.oid, 'SELECT'),
  a.atttypid::regtype
FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_type t ON t.oid = a.atttypid
  LEFT JOIN pg_attrdef f ON f.adrelid = a.attrelid AND f.adnum = a.attnum
  LEFT JOIN pg_description d ON d.objoid = a.attrelid AND d.classoid = 1259 AND d.objsubid = a.attnum
WHERE a.attrelid >= 16384 AND a.attnum > 0 AND NOT a.attisdropped
  AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
ORDER BY a.attrelid, a.attnum)";

/// A key that refers to a partitioned table has a copy for each partition, which is left out.
/// Only from version 18 is there a column to say that a constraint is not enforced.
constexpr const char* kConstraintsSql = R"(
SELECT k.conrelid, k.contype,
  array(SELECT attname FROM unnest(k.conkey) WITH ORDINALITY u(number, place)
    JOIN pg_attribute ON attrelid = k.conrelid AND attnum = number ORDER BY place),
  k.confrelid,
  array(SELECT attname FROM unnest(k.confkey) WITH ORDINALITY u(number, place)
    JOIN pg_attribute ON attrelid = k.confrelid AND attnum = number ORDER BY place),
  k.confdeltype, k.confupdtype, CASE WHEN k.contype = 'c' THEN pg_get_expr(k.conbin, k.conrelid, true) END,
  CASE WHEN NOT k.convalidated THEN to_jsonb(k) ->> 'conenforced' = 'false' END
FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid
WHERE k.conrelid >= 16384 AND k.contype IN ('p', 'u', 'f', 'c') AND c.relpersistence <> 't'
  AND NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = k.conparentid AND p.conrelid = k.conrelid)
ORDER BY k.oid)";

constexpr const char* kIndexesSql = R"(
SELECT i.indrelid, quote_ident(c.relname)
  || COALESCE((SELECT ' USING ' || amname FROM pg_am WHERE oid = c.relam AND amname <> 'btree'), '')
  || '(' || array_to_string(array(
    SELECT pg_get_indexdef(i.indexrelid, place, true) FROM generate_series(1, i.indnkeyatts) place), ', ') || ')'
  || CASE WHEN i.indisunique THEN ' UNIQUE' ELSE '' END || COALESCE(' WHERE ' || pg_get_expr(i.indpred, i.indrelid, true), '')
FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
WHERE i.indrelid >= 16384 AND c.relnamespace <> 99 AND c.relpersistence <> 't' AND NOT c.relispartition AND i.indisvalid
  AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = i.indrelid AND conindid = i.indexrelid AND contype IN ('p', 'u'))
ORDER BY c.relname)";

/// The functions and procedures that the account may call, except those of extensions; and
/// policies.
constexpr const char* kDefinitionsSql = R"(
SELECT CASE p.prokind WHEN 'p' THEN 'Procedure' ELSE 'Function' END, p.proname, 0::oid,
  concat(CASE WHEN NOT pg_function_is_visible(p.oid) THEN p.pronamespace::regnamespace::text || '.' END,
    quote_ident(p.proname), '(', pg_get_function_arguments(p.oid), ')',
    ' RETURNS ' || pg_get_function_result(p.oid)), d.description
FROM pg_proc p
  LEFT JOIN pg_description d ON d.objoid = p.oid AND d.classoid = 1255 AND d.objsubid = 0
WHERE p.oid >= 16384 AND p.pronamespace::regnamespace::text !~ '^(pg_|information_schema$)'
  AND has_schema_privilege(p.pronamespace, 'USAGE') AND has_function_privilege(p.oid, 'EXECUTE')
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 1255 AND objid = p.oid AND deptype IN ('e', 'i'))
UNION ALL
SELECT 'Policy', polname, polrelid,
  concat(quote_ident(polname), ' ON ', polrelid::regclass, CASE WHEN NOT polpermissive THEN ' AS RESTRICTIVE' END,
    ' FOR ', CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
    ' TO ' || array_to_string(NULLIF(polroles, '{0}')::regrole[], ', '),
    ' USING (' || pg_get_expr(polqual, polrelid, true) || ')',
    ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid, true) || ')'), NULL
FROM pg_policy WHERE has_any_column_privilege(polrelid, 'SELECT, INSERT')
ORDER BY 1, 2, 4)";

std::string action_of(std::string_view code) {
  if (code == "c") return "CASCADE";
  if (code == "r") return "RESTRICT";
  if (code == "n") return "SET NULL";
  return code == "d" ? "SET DEFAULT" : "";
}

/// A name with a dot in it must not pass for one in a schema.
std::string part_of_name(const std::string& name) {
  return name.find_first_of(".\"") == std::string::npos ? name : quote_name(name);
}

std::string compared_as(std::string_view output, bool is_json_array, std::string_view type) {
  // The server cannot tell the type of a param that is compared with a composite value.
  if (output == "record_out") return std::string(type);
  if (output == "json_out") return "jsonb";
  if (is_json_array) return "jsonb[]";
  return has_name({"xml_out", "point_out", "poly_out"}, output) ? "text" : "";
}

/// Each change to a row of a catalog gives it a new place and transaction.
std::string fingerprint_sql() {
  const auto lasting = [](std::string_view column) {
    return fmt::format("{0} >= 16384 AND {0} NOT IN (TABLE temporary)", column);
  };
  const std::vector<std::pair<const char*, std::string>> catalogs = {
      {"pg_class", "oid >= 16384 AND relpersistence <> 't'"},
      {"pg_attribute", lasting("attrelid") + " AND attnum > 0"},
      {"pg_attrdef", lasting("adrelid")},
      {"pg_constraint", "oid >= 16384 AND conrelid NOT IN (TABLE temporary)"},
      {"pg_index", lasting("indexrelid")},
      {"pg_trigger", lasting("tgrelid")},
      {"pg_rewrite", lasting("ev_class")},
      {"pg_description", "objoid >= 16384"},
      {"pg_type", "oid >= 16384 AND typtype IN ('d', 'e')"},
      {"pg_proc", "oid >= 16384"},
      {"pg_policy", lasting("polrelid")},
      {"pg_enum", "true"},
      {"pg_inherits", "true"},
      {"pg_namespace", "true"},
      {"pg_auth_members", "true"}};
  std::string sql =
      "WITH temporary AS (SELECT oid FROM pg_class WHERE oid >= 16384 AND relpersistence = 't') "
      "SELECT md5(concat_ws(' ', current_user, current_schemas(false)";
  for (const auto& [catalog, condition] : catalogs) {
    sql += fmt::format(", (SELECT sum(hashtid(ctid) # xmin::text::int8) FROM {} WHERE {})", catalog,
                       condition);
  }
  return sql + "))";
}

}  // namespace

Query fingerprint_query() {
  static const std::string kSql = fingerprint_sql();
  return {kSql, {}, Query::Mode::kept};
}

Schema::Schema(Connection& connection) {
  // To compile these queries would take far longer than to run them.
  const std::vector<Result> results =
      connection.fetch({{"SET LOCAL jit = off"},
                        fingerprint_query(),
                        {"SELECT word FROM pg_get_keywords() WHERE catcode IN ('R', 'T')"},
                        {kRelationsSql},
                        {kColumnsSql},
                        {kConstraintsSql},
                        {kIndexesSql},
                        {kDefinitionsSql}});
  fingerprint_ = results[1].text(0, 0);
  for (int row = 0; row < results[2].rows(); ++row) keywords_.emplace(results[2].text(row, 0));
  add_relations(results[3]);
  add_columns(results[4]);
  add_constraints(results[5]);
  add_indexes(results[6]);
  add_definitions(results[7]);
}

void Schema::add_relations(const Result& rows) {
  for (int row = 0; row < rows.rows(); ++row) {
    Relation& added =
        relations_.emplace_back(rows.oid(row, 0), rows.string(row, 1), rows.string(row, 2),
                                rows.text(row, 3)[0], rows.flag(row, 4), rows.flag(row, 5));
    for (const std::string& parent : texts_in(rows.text(row, 8))) {
      added.parents.push_back(static_cast<Oid>(std::stoul(parent)));
    }
    Table& table = added.table;
    table.name =
        (added.is_visible ? "" : part_of_name(added.schema) + '.') + part_of_name(added.name);
    table.qualified_name = quote_name(added.schema) + '.' + quote_name(added.name);
    if (added.kind == 'v' || added.kind == 'm') table.kind = Table::Kind::view;
    if (added.kind == 'f') {
      table.kind = Table::Kind::virtual_table;
      table.module = "foreign";
    }
    table.comment = rows.text(row, 7);
    table.partitioning = rows.text(row, 9);
    table.triggers = texts_in(rows.text(row, 10));
    table.readable = rows.flag(row, 11);
    if (rows.flag(row, 13)) {
      table.row_security = rows.flag(row, 12) ? "only rows visible to this account are counted"
                                              : "bypassed by this account";
    }
    if (rows.flag(row, 6) && !added.is_partition) names_.push_back(table.name);
    by_oid_[added.oid] = &added;
    by_name_[table.name] = &added;
  }
  for (Relation& each : relations_) add_names(each);
}

void Schema::add_names(Relation& relation) {
  std::vector<std::string> spellings = {relation.table.name};
  for (const std::string& name : {relation.name, quote_name(relation.name)}) {
    if (relation.is_visible) spellings.push_back(name);
    spellings.push_back(relation.schema + '.' + name);
    spellings.push_back(quote_name(relation.schema) + '.' + name);
  }
  for (const std::string& spelling : spellings) {
    by_name_.emplace(spelling, &relation);
    const Relation*& folded = by_folded_name_.emplace(fold_case(spelling), &relation).first->second;
    if (folded != &relation) folded = nullptr;
  }
}

Table* Schema::table_of(Oid oid) {
  const auto found = by_oid_.find(oid);
  return found == by_oid_.end() ? nullptr : &found->second->table;
}

void Schema::add_columns(const Result& rows) {
  for (int row = 0; row < rows.rows(); ++row) {
    Table* table = table_of(rows.oid(row, 0));
    if (table == nullptr) continue;
    if (!rows.flag(row, 10)) {
      table->hidden_columns.push_back(rows.string(row, 1));
      continue;
    }
    const std::string_view output = rows.text(row, 8);
    table->columns.push_back(
        {.name = rows.string(row, 1),
         .type = rows.string(row, 2),
         .not_null = rows.flag(row, 3),
         .generated = rows.flag(row, 4),
         .default_sql = rows.string(row, 5),
         .comment = rows.string(row, 6),
         .labels = texts_in(rows.text(row, 7)),
         .is_nested = has_name({"array_out", "json_out", "jsonb_out", "record_out"}, output),
         .compared_as = compared_as(output, rows.flag(row, 9), rows.text(row, 11))});
  }
}

void Schema::add_constraints(const Result& rows) {
  for (int row = 0; row < rows.rows(); ++row) {
    Table* table = table_of(rows.oid(row, 0));
    if (table == nullptr) continue;
    const std::string_view type = rows.text(row, 1);
    const std::vector<std::string> columns = texts_in(rows.text(row, 2));
    if (type == "p") {
      table->primary_key = columns;
      // To sort by a key, or to return it, takes the privilege to read it.
      if (std::ranges::find_first_of(columns, table->hidden_columns) == columns.end())
        table->row_key = columns;
    }
    if (type == "u") table->unique.push_back(columns);
    const bool is_enforced = !rows.flag(row, 8);
    if (type == "c" && is_enforced) table->checks.push_back(rows.string(row, 7));
    const auto action = [&](int column) {
      return is_enforced ? action_of(rows.text(row, column)) : "";
    };
    if (const Table* parent = table_of(rows.oid(row, 3))) {
      table->foreign_keys.push_back(
          {columns, parent->name, texts_in(rows.text(row, 4)), action(5), action(6)});
    }
  }
}

void Schema::add_indexes(const Result& rows) {
  for (int row = 0; row < rows.rows(); ++row) {
    if (Table* table = table_of(rows.oid(row, 0))) table->indexes.push_back(rows.string(row, 1));
  }
}

void Schema::add_definitions(const Result& rows) {
  for (int row = 0; row < rows.rows(); ++row) {
    const Table* table = table_of(rows.oid(row, 2));
    definitions_.push_back({rows.string(row, 0), rows.string(row, 1),
                            table == nullptr ? "" : table->name, rows.string(row, 3),
                            rows.string(row, 4)});
  }
}

const Table* Schema::find(std::string_view name) {
  const Relation* found = relation(name);
  return found == nullptr ? nullptr : &found->table;
}

const Relation* Schema::relation(std::string_view name) const {
  if (const auto exact = by_name_.find(std::string(name)); exact != by_name_.end())
    return exact->second;
  const auto folded = by_folded_name_.find(fold_case(name));
  return folded == by_folded_name_.end() ? nullptr : folded->second;
}

const Relation* Schema::relation(Oid oid) const {
  const auto found = by_oid_.find(oid);
  return found == by_oid_.end() ? nullptr : found->second;
}

const Relation* Schema::relation(std::string_view schema, std::string_view name) const {
  const auto found =
      by_name_.find((schema.empty() ? "" : quote_name(schema) + '.') + quote_name(name));
  return found == by_name_.end() ? nullptr : found->second;
}

std::string Schema::spell(const std::string& name) const {
  const bool is_plain =
      !name.empty() && (name[0] < '0' || name[0] > '9') &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
  return is_plain && !keywords_.contains(name) ? name : quote_name(printable(name));
}

std::string Schema::spell(const Relation& relation) const {
  return (relation.is_visible ? "" : spell(relation.schema) + '.') + spell(relation.name);
}

}  // namespace rowtalk::postgres
