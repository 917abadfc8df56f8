# One static library per code folder, and what each may use.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(package nettle gmp raptor2 redland libpcre2-8 jansson yaml-0.1 expat
                OpenCL sqlite3 libmicrohttpd libcurl)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET GLOBAL ${package})
endforeach()

function(gkg_need_version package least)
  if(${package}_VERSION VERSION_LESS ${least})
    message(FATAL_ERROR
            "${package} ${least} or later is needed, not ${${package}_VERSION}")
  endif()
endfunction()
gkg_need_version(libcurl 7.87) # For CURLOPT_QUICK_EXIT.
gkg_need_version(sqlite3 3.31) # For SQLITE_DBCONFIG_TRUSTED_SCHEMA.
gkg_need_version(libmicrohttpd 0.9.71) # For enum MHD_Result.
find_library(UNISTRING_LIBRARY unistring REQUIRED)

# Builds the C files of `folder` as the target gkg_<name>.
function(gkg_module name folder)
  cmake_parse_arguments(ARG "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  list(TRANSFORM ARG_USES PREPEND gkg_)
  add_library(gkg_${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY GKG_MODULES gkg_${name})
  string(REGEX REPLACE "/.*" "" top ${folder})
  target_include_directories(gkg_${name} PUBLIC ${PROJECT_SOURCE_DIR}/${top}
                             ${PROJECT_SOURCE_DIR}/${top}/include)
  target_link_libraries(gkg_${name} PUBLIC ${ARG_USES} ${ARG_LIBRARIES})
endfunction()

# Defines `macro` for `target` as the one number that the Turtle `file` gives for
# gpu:`property`, in a statement on a line of its own.
function(gkg_figure target macro file property)
  set(path ${PROJECT_SOURCE_DIR}/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(STRINGS ${path} lines REGEX "^[^ #]+ gpu:${property} ")
  if(NOT lines MATCHES "^[^ ]+ gpu:${property} ([0-9]+(\\.[0-9]+)?) \\.$")
    message(FATAL_ERROR "${file} must give one number for gpu:${property}")
  endif()
  target_compile_definitions(${target} PRIVATE ${macro}=${CMAKE_MATCH_1})
endfunction()

gkg_module(base reasoner/base LIBRARIES PkgConfig::nettle m)
gkg_module(store reasoner/store USES base LIBRARIES PkgConfig::gmp)
gkg_module(io reasoner/io USES store
           LIBRARIES PkgConfig::raptor2 PkgConfig::expat Threads::Threads)
gkg_module(redland reasoner/redland USES io LIBRARIES PkgConfig::redland)
gkg_module(persist reasoner/persist USES base LIBRARIES PkgConfig::sqlite3)
gkg_module(join reasoner/join USES store
           LIBRARIES PkgConfig::libpcre2-8 ${UNISTRING_LIBRARY})
gkg_module(sparql reasoner/sparql USES join)
gkg_module(infer reasoner/infer USES sparql)
gkg_module(proof reasoner/proof USES infer)
gkg_module(graph reasoner/graph USES proof redland)

gkg_module(common probes/common USES store
           LIBRARIES PkgConfig::jansson PkgConfig::yaml-0.1 PkgConfig::expat)
gkg_module(opencl probes/opencl USES common LIBRARIES PkgConfig::OpenCL)
gkg_embed(gkg_opencl gkg_kernels probes/opencl/kernels/*.cl)
gkg_module(nvml probes/nvml USES common LIBRARIES ${CMAKE_DL_LIBS})
gkg_module(sysfs probes/sysfs USES common)
gkg_module(import probes/import USES common)
gkg_module(live probes/live USES opencl nvml sysfs)
gkg_figure(gkg_live GKG_SPARED_BYTES ontology/launches.ttl sparesBelowBytes)
gkg_figure(gkg_live GKG_SPARED_SHARE ontology/launches.ttl sparesBelowShare)

gkg_module(models app/models USES common LIBRARIES PkgConfig::libpcre2-8)
gkg_module(jobs app/jobs USES models import)
gkg_module(fleet app/fleet USES common)
gkg_module(actions app/actions USES graph persist fleet live import jobs)
gkg_module(ask app/ask USES actions)
gkg_module(report app/report USES ask)
gkg_module(answers app/answers USES report)
gkg_module(server app/server USES answers
           LIBRARIES PkgConfig::libmicrohttpd Threads::Threads)
gkg_module(client app/client USES answers LIBRARIES PkgConfig::libcurl)
gkg_module(launch app/launch USES answers)
gkg_module(cli app/cli USES server client launch)
gkg_module(reference app/reference USES cli)

gkg_embed(gkg_actions gkg_shipped_files ontology/*.ttl rules/*.ttl)
gkg_embed(gkg_actions gkg_query_files queries/*.rq)

find_path(CODEMIRROR_DIR lib/codemirror.js PATHS /usr/share/javascript/codemirror
          DOC "The folder of CodeMirror 5, for the web page's editor" REQUIRED)
gkg_embed(gkg_server gkg_web_files app/server/web/*.css app/server/web/*.html
          app/server/web/*.js app/server/web/*.svg
          OUTSIDE ${CODEMIRROR_DIR}/lib/codemirror.css
                  ${CODEMIRROR_DIR}/lib/codemirror.js
                  ${CODEMIRROR_DIR}/mode/sparql/sparql.js)
