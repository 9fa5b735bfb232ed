#pragma once

#include <libpq-fe.h>

struct pg_cancel_conn;

namespace rowtalk::postgres {

// clang-format off
#define ROWTALK_LIBPQ_FUNCTIONS(X)                                                                 \
  X(PQbackendPID) X(PQcancel) X(PQclear) X(PQcmdStatus) X(PQcmdTuples) X(PQconnectdbParams)        \
  X(PQconninfo) X(PQconninfoFree) X(PQconninfoParse) X(PQconsumeInput) X(PQdb)                     \
  X(PQdefaultSSLKeyPassHook_OpenSSL) X(PQenterPipelineMode) X(PQerrorMessage)                      \
  X(PQexitPipelineMode) X(PQfinish) X(PQflush) X(PQfname) X(PQfreeCancel) X(PQfreemem) X(PQftype)  \
  X(PQgetCancel) X(PQgetResult) X(PQgetisnull) X(PQgetlength) X(PQgetvalue) X(PQhost) X(PQisBusy)  \
  X(PQlibVersion) X(PQnfields) X(PQntuples) X(PQparameterStatus) X(PQparamtype) X(PQpipelineSync)  \
  X(PQresultErrorField) X(PQresultMemorySize) X(PQresultStatus) X(PQsendDescribePrepared)          \
  X(PQsendPrepare) X(PQsendQuery) X(PQsendQueryParams) X(PQsendQueryPrepared) X(PQserverVersion)   \
  X(PQsetErrorVerbosity) X(PQsetNoticeProcessor) X(PQsetSSLKeyPassHook_OpenSSL)                    \
  X(PQsetSingleRowMode) X(PQsetnonblocking) X(PQsocket) X(PQstatus) X(PQtransactionStatus)
// clang-format on

/// The functions of libpq, under their own names.
struct Libpq {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define ROWTALK_DECLARE(name) decltype(&::name) name;
  ROWTALK_LIBPQ_FUNCTIONS(ROWTALK_DECLARE)
#undef ROWTALK_DECLARE

  // Null before libpq 17, whose header may not be the one at hand.
  pg_cancel_conn* (*PQcancelCreate)(PGconn*);
  int (*PQcancelBlocking)(pg_cancel_conn*);
  void (*PQcancelFinish)(pg_cancel_conn*);
};

/// Loads the library on first use. Throws `failed`, with what to install.
const Libpq& pq();

}  // namespace rowtalk::postgres
