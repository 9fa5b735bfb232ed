#pragma once

#include <cstdint>
#include <memory>

struct sqlite3;

namespace rowtalk::sqlite {

/// Reading a database through a memory map, which scans faster than system calls do. A larger
/// page cache would help only tables that fit it, and each connection would need its own.
///
/// The file is mapped in the middle of the first step that reads about 1 MB. Lookups and plain
/// exports never map it: they would gain little, and would seem to hold the whole file.
class Mapping {
 public:
  Mapping();
  ~Mapping();

  /// Does nothing the second time. This must outlive `connection`.
  void allow(sqlite3* connection);

  void start_step() { pages_read_ = 0; }

 private:
  struct Methods;

  std::unique_ptr<Methods> methods_;
  int pages_read_ = 0;
};

/// How many mapped pages, of any database, have failed to load because the file had shrunk or the
/// disk had failed. Each reads as zeros from then on, instead of ending the process, so a
/// connection must not be trusted once this has grown.
int64_t lost_pages();

}  // namespace rowtalk::sqlite
