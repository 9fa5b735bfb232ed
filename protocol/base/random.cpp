#include "base/random.hpp"

#include <random>
#include <string_view>

namespace rowtalk {

std::string random_token(size_t length) {
  constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  std::random_device entropy("/dev/urandom");
  std::uniform_int_distribution<size_t> pick(0, kAlphabet.size() - 1);
  std::string token(length, '\0');
  for (char& letter : token) letter = kAlphabet[pick(entropy)];
  return token;
}

}  // namespace rowtalk
