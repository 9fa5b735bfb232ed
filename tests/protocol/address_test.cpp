#include "base/address.hpp"

#include "support/checks.hpp"

namespace rowtalk::test {

TEST_CASE("a URL is shown without its password, however that was typed") {
  for (const std::string password :
       {"secret", "s@cr@t", "se/cret", "se?cret", "se:c%40ret", "", "se/cr?et", "se/c?r=et",
        "1/2?3", "s@c/r?et", "my_password=x", "a@b/?c=d", "a@b?c=d", "a@b/c?d=e&f=g",
        "a@bpassword=c", "12/?c=d", "a@b:1/c?d=e@f", "a=b@c", "a@b?ssl/x=y"}) {
    CHECK(without_password("postgresql://ann:" + password + "@db:5432/shop?sslmode=require") ==
          "postgresql://ann@db:5432/shop?sslmode=require");
  }
  CHECK(without_password("postgres://db:1/shop?password=a@b&user=me@x&ssl%50assword=c") ==
        "postgres://db:1/shop?user=me@x");
  CHECK(without_password("postgres://db:1?password=a@b") == "postgres://db:1");
  CHECK(without_password("postgres://[::1]:1,db:2/?user=me@x") ==
        "postgres://[::1]:1,db:2/?user=me@x");
  CHECK(without_password("postgres://db/x?oauth_client_secret=a&scram_client_key=b&sslkey=k.pem") ==
        "postgres://db/x?sslkey=k.pem");
  CHECK(without_password("postgres://db/x?password=a&b=c&d@e&sslmode=require&colour=red") ==
        "postgres://db/x?sslmode=require&colour=red");
  CHECK(without_password("postgres://db:1/x?colour=a@b&password=c") == "postgres://db@b");
  CHECK(without_password("postgres://a/b:c?d@db/x") == "postgres://a/b@db/x");
  CHECK(without_password("postgres://me@x:a@db/r&d?application_name=me@y") ==
        "postgres://me@x@db/r&d?application_name=me@y");
  CHECK(without_password("postgres://ann@db:1") == "postgres://ann@db:1");
  CHECK(without_password("files/a:b@c://d.db") == "files/a:b@c://d.db");
}

TEST_CASE("percent-encoding makes a round trip") {
  CHECK(percent_encode("a b/é%") == "a%20b%2F%C3%A9%25");
  CHECK(percent_decode("a%20b%2f%C3%A9%25") == "a b/é%");
  CHECK(percent_decode("100% %zz %4") == "100% %zz %4");
}

}  // namespace rowtalk::test
