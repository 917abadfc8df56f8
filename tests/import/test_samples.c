// Reports from real drivers, where a folder of them lies beside the checkout.
#include "import/facts.h"

typedef struct {
  const char *file;
  struct {
    const char *text;
    size_t count;
  } facts[10];
} Sample;

static Sample samples[] = {
    {"8x-h100-580.xml",
     {{"type GPUDevice;", 8},
      {"memoryCapacity 85520809984;", 8},
      {"reservedMemory 503316480;", 8},
      {" uuid ", 7},
      {"0000:53:00.0 powerDraw 68.57;", 1},
      {"000000000007 deviceIndex 7;", 1},
      {"resetRequired false;", 8},
      {"observedAt 2026-08-21T08:54:01Z;", 9}}},
    {"MOCK-gb200-ecc-injected.xml",
     {{"000 uncorrectedErrors 5;", 1},
      {"000 remapFailed true;", 1},
      {"001 uncorrectedErrors 0;", 1},
      {" lost ", 0}}},
    {"MOCK-gb200-lost.xml",
     {{"001 lost true;", 1},
      {" lost ", 1},
      {"memoryCapacity", 1},
      {"powerDraw", 1},
      {"uncorrectedErrors", 1}}},
    {"a100-40gb-570.xml",
     {{"0000:06:00.0 freeMemory 42407559168;", 1},
      {"powerDraw 49.68;", 1},
      {"resetRequired false;", 1},
      {" uuid ", 0}}},
    {"a100-sxm4-mig.xml",
     {{"type MIGDevice;", 4},
      {"memoryCapacity 20937965568;", 4},
      {"computeUnits 14;", 4},
      {"migEnabled true;", 1},
      {":mig:6:0 partitionOf GPU-513536b6", 1},
      {"tilisation", 0},
      {"deviceIndex", 0}}},
    {"gtx-1070-ti-trimmed.xml",
     {{"model GeForce GTX 1070 Ti;", 1},
      {"busAddress 0000:01:00.0;", 1},
      {"memoryCapacity 4294967296;", 1},
      {"reservedMemory", 0},
      {"driverVersion", 0},
      {"observedAt", 0},
      {"powerDraw", 0},
      {"healthChecked", 0}}},
    {"l40s-595.xml",
     {{"model NVIDIA L40S;", 1},
      {"freeMemory 47668264960;", 1},
      {"cudaVersion 13.2;", 1},
      {"powerState P0;", 1},
      {"throttleReason gpu_idle;", 1}}},
    {"tesla-t4-processes.xml",
     {{"freeMemory 14616100864;", 1},
      {"processCount 1;", 1},
      {"powerLimit 70.0;", 1},
      {"busAddress 0000:00:1e.0;", 1},
      {"retirementPending false;", 1},
      {"throttleReason", 0}}},
};

static void reads_right(void **state) {
  const Sample *sample = *state;
  char path[256];
  snprintf(path, sizeof path, "../shared/samples/nvidia-smi-xml/%s",
           sample->file);
  GkgBuffer text = read_source_file(path);
  Imported got = import_bytes(text.data, text.length);
  assert_ok(got.status, got.error);
  for (size_t i = 0; sample->facts[i].text; ++i) {
    if (count_text(&got.facts, sample->facts[i].text) !=
        sample->facts[i].count) {
      fail_msg("not %zu of \"%s\" in:\n%s", sample->facts[i].count,
               sample->facts[i].text, got.facts.data);
    }
  }
  imported_free(&got);
  gkg_buffer_free(&text);
}

int main(void) {
  struct CMUnitTest tests[GKG_COUNT(samples)];
  for (size_t i = 0; i < GKG_COUNT(samples); ++i) {
    tests[i] = (struct CMUnitTest){.name = samples[i].file,
                                   .test_func = reads_right,
                                   .initial_state = &samples[i]};
  }
  return cmocka_run_group_tests(tests, NULL, NULL);
}
