#pragma once

namespace rowtalk::sqlite {

/// Makes SQLite quicker for many threads at once. Call it before any database or journal is opened.
void tune_for_threads();

}  // namespace rowtalk::sqlite
