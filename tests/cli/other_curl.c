// Preloaded, this makes libcurl behave as one that was built otherwise.
//
//   OTHER_CURL_FOLDER     The folder of certificates that it trusts by default.
//   OTHER_CURL_NO_FOLDER  Its TLS library reads no such folder.
//   OTHER_CURL_NO_MEMORY  A transfer runs out of memory.
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>

#undef curl_easy_setopt

CURLcode curl_easy_setopt(CURL *curl, CURLoption option, ...) {
  if (option == CURLOPT_CAPATH && getenv("OTHER_CURL_NO_FOLDER")) {
    return CURLE_NOT_BUILT_IN;
  }
  CURLcode (*set)(CURL *, CURLoption, ...) = NULL;
  *(void **)&set = dlsym(RTLD_NEXT, "curl_easy_setopt");
  va_list values;
  va_start(values, option);
  CURLcode code = CURLE_OK;
  if (option < CURLOPTTYPE_OBJECTPOINT) {
    const long number = va_arg(values, long);
    code = set(curl, option, number);
  } else if (option >= CURLOPTTYPE_OFF_T && option < CURLOPTTYPE_BLOB) {
    const curl_off_t size = va_arg(values, curl_off_t);
    code = set(curl, option, size);
  } else {
    code = set(curl, option, va_arg(values, void *));
  }
  va_end(values);
  return code;
}

CURL *curl_easy_init(void) {
  CURL *(*init)(void) = NULL;
  *(void **)&init = dlsym(RTLD_NEXT, "curl_easy_init");
  CURL *curl = init();
  const char *folder = getenv("OTHER_CURL_FOLDER");
  if (curl && folder) {
    curl_easy_setopt(curl, CURLOPT_CAPATH, folder);
  }
  return curl;
}

CURLcode curl_easy_perform(CURL *curl) {
  CURLcode (*perform)(CURL *) = NULL;
  *(void **)&perform = dlsym(RTLD_NEXT, "curl_easy_perform");
  return getenv("OTHER_CURL_NO_MEMORY") ? CURLE_OUT_OF_MEMORY : perform(curl);
}
