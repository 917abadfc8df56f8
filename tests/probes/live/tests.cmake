gkg_tests(probes/live live)

find_library(GPUKG_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
target_compile_definitions(probes_live_needs INTERFACE
                           OCLGRIND_ICD="${GPUKG_OCLGRIND_ICD}")
add_dependencies(probes_live_helpers fake_icd fake_nvml)
