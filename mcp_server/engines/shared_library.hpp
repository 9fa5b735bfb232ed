#pragma once

#include <initializer_list>
#include <string>

namespace rowtalk {

/// A driver that is loaded when first needed, so that those who do not use it need not have it. It
/// stays loaded until the process ends.
class SharedLibrary {
 public:
  struct Request {
    const char* purpose;                         ///< Such as "PostgreSQL".
    std::initializer_list<const char*> sonames;  ///< The first that loads is used.
    const char* variable;                        ///< If set, the file to load in their place.
    const char* how_to_install;                  ///< A clause, such as "install libpq5".
  };

  /// Throws `failed`, with what to install.
  explicit SharedLibrary(const Request& request);

  /// Points `function` at the symbol `name`. Throws `failed` if the library is too old to have it.
  template <typename Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_ = nullptr;
  std::string file_;
  std::string advice_;
};

}  // namespace rowtalk
