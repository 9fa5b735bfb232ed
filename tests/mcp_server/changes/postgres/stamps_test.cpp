#include "served.hpp"

/// Tables with a trigger that sets `updated_at`, as most applications have.
namespace rowtalk::test {
namespace {

struct Blog : Served {
  Blog()
      : Served(
            R"(
    CREATE TABLE posts(id serial PRIMARY KEY, title text, replies int DEFAULT 0, due timestamptz,
                       created_at timestamptz, updated_at timestamp);
    CREATE TABLE replies(id serial PRIMARY KEY, post int REFERENCES posts ON DELETE CASCADE);
    CREATE TABLE audit(id serial PRIMARY KEY, what text);
    INSERT INTO posts(title, replies, created_at) VALUES ('a', 1, '2020-01-01Z'), ('b', 0, NULL), ('c', 0, NULL);
    INSERT INTO replies(post) VALUES (1);)" +
            trigger("touch", "BEFORE INSERT OR UPDATE ON posts",
                    "NEW.updated_at = clock_timestamp(); "
                    "IF TG_OP = 'INSERT' THEN NEW.created_at = now(); END IF") +
            trigger("log", "AFTER INSERT OR UPDATE OR DELETE ON posts",
                    "INSERT INTO audit(what) VALUES (TG_OP)") +
            trigger(
                "recount", "AFTER INSERT OR DELETE ON replies",
                "UPDATE posts SET replies = replies + CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END "
                "WHERE id = coalesce(NEW.post, OLD.post)")) {}

  std::string all_but_stamps() const {
    return rows(
        "SELECT (to_jsonb(p) - 'updated_at')::text FROM posts p UNION ALL SELECT r::text FROM "
        "replies r "
        "UNION ALL SELECT a::text FROM audit a ORDER BY 1");
  }

  int64_t undo(int64_t change) {
    return server.json("undo_change", rowtalk::dump({{"change", change}})).at("change");
  }
};

TEST_CASE_FIXTURE(Blog, "all but a stamp is undone and redone, through any number of changes") {
  std::vector<std::pair<int64_t, std::string>> states;
  for (const char* write :
       {"INSERT INTO posts(id, title) VALUES (9, 'z')", "UPDATE posts SET title = title || '!'",
        "UPDATE posts SET due = '2030-01-01Z' WHERE id = 1", "UPDATE posts SET title = title",
        "INSERT INTO replies(post) VALUES (1), (9)", "DELETE FROM posts WHERE id = 1"}) {
    CAPTURE(std::string(write));
    std::string before = all_but_stamps();
    CHECK(text_member(preview(write), "why_not_undoable") == "");
    states.emplace_back(commit(write), std::move(before));
  }
  const std::string end = all_but_stamps();
  std::vector<int64_t> undos;
  for (; !states.empty(); states.pop_back()) {
    undos.push_back(undo(states.back().first));
    REQUIRE(all_but_stamps() == states.back().second);
  }
  for (; !undos.empty(); undos.pop_back()) undo(undos.back());
  CHECK(all_but_stamps() == end);
}

TEST_CASE_FIXTURE(Blog, "the preview names the stamps, to a role that may see them, and asks") {
  const std::string write = "UPDATE posts SET due = now() WHERE id = 1";
  CHECK(rowtalk::dump(preview(write)["undoable_except"]) == R"(["posts.updated_at"])");
  CHECK(!preview("INSERT INTO posts DEFAULT VALUES").contains("undoable_except"));

  std::string asked;
  const auto approve = [&](const std::string& question) { return !(asked = question).empty(); };
  Server(command({}), {.approve = approve}).json("execute", sql(write));
  CHECK(asked == Mentions{"It can be undone, except for posts.updated_at, which a trigger sets."});

  const std::string config = workspace.write("roles.toml", R"([roles.clerk.main]
read = ["posts"]
insert = ["audit"]
update = ["posts"]
hide = { posts = ["updated_at"] })");
  Server(command({"--config", config, "--role", "clerk"}), {.approve = approve})
      .json("update_records", R"({"table":"posts","filters":{"id":1},"values":{"title":"x"}})");
  CHECK(asked == Mentions{"except for a column of posts"});
  CHECK(asked != Mentions{"updated_at"});
}

TEST_CASE_FIXTURE(Blog, "a time that somebody has set since is later work") {
  const int64_t change = commit("UPDATE posts SET title = 'x' WHERE id = 1");
  run("UPDATE posts SET due = now() WHERE id = 1");
  const std::string before = dump();
  CHECK(server.undo(change) == Fails{"conflict", "id=1 of posts has since been changed"});
  CHECK(dump() == before);
}

TEST_CASE_FIXTURE(Blog, "an undo's stamp is in the database's time zone") {
  const int64_t change = commit("UPDATE posts SET title = 'x' WHERE id = 1");
  run("DO $$BEGIN EXECUTE format('ALTER DATABASE %I SET TimeZone = ''Asia/Tokyo''', "
      "current_database()); END$$",
      "super");
  Server in_tokyo(command({"--yes"}));
  in_tokyo.json("undo_change", rowtalk::dump({{"change", change}}));
  CHECK(in_tokyo.rows("query", sql("SELECT round(extract(epoch FROM updated_at - (now() AT TIME "
                                   "ZONE 'UTC')) / 3600)::int "
                                   "FROM posts WHERE id = 1")) == "[[9]]");
}

}  // namespace
}  // namespace rowtalk::test
