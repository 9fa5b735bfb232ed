#include "schema/secret_columns.hpp"

#include "words.hpp"

namespace rowtalk {

bool holds_secrets(std::string_view column) {
  static const std::vector<std::string> kWords = name_stems(
      "apikey credential cvv digest hash otp pass passwd password pin pwd salt secret ssn token");
  static const std::vector<std::string> kKey = name_stems("key");
  static const std::vector<std::string> kKindsOfKey =
      name_stems("access api encryption license private session signing");
  return name_has_any(column, kWords) ||
         (name_has_any(column, kKey) && name_has_any(column, kKindsOfKey));
}

}  // namespace rowtalk
