#include "host.h"

#define A100 "; :model 'NVIDIA A100-SXM4-80GB' ."
#define TWO_A100 NVIDIA("a", "01", "0") A100 NVIDIA("b", "02", "1") A100
#define MENTION "; :mentionedOnly true"
#define PARENT NVIDIA("a", "01", "0") "; :migEnabled true " A100
#define CUT(key, gi, bytes, units)                                             \
  SLICE(key ":mig:" gi ":0")                                                   \
  "; :partitionOf d:" key " ; :gpuInstance " gi " ; :computeInstance 0 ;"      \
  " :memoryCapacity " bytes " ; :computeUnits " units " ."

typedef struct {
  const char *format, *evidence, *head, *statements;
} Input;

typedef struct {
  const char *name;
  Input inputs[3];
  const char *devices;
  const char *present[3], *absent[2]; ///< Among the facts.
} Case;

// clang-format off
static const Case cases[] = {
    {"UUID, then bus address, then index",
     {{TOOL("list", ""), CARD("GPU-a") "; :uuid 'GPU-a' ; :powerLimit 1 ."},
      {TOOL("xml", ""), TWO_A100},
      {TOOL("csv", ""), CARD("02") "; :busAddress '02' ; :temperature 2 ."
                        CARD("index:0") "; :deviceIndex 0 ; :temperature 3 ."}},
     "GPU-a GPU-b ",
     {"GPU-a powerLimit 1", "GPU-b temperature 2", "GPU-a temperature 3"}},
    {"two UUIDs are two cards",
     {{TOOL("x", ""), CARD("GPU-a") "; :uuid 'GPU-a' ; :deviceIndex 0 ."},
      {TOOL("y", ""), CARD("GPU-b") "; :uuid 'GPU-b' ; :deviceIndex 0 ."}},
     "GPU-a GPU-b "},
    {"a slot holds the card seen there last",
     {{PROBE(ALL AT("08")), NVIDIA("a", "01", "0") "."},
      {TOOL("xml", ALL AT("09")), NVIDIA("b", "01", "0") "."}},
     "GPU-b ", {"GPU-a setAsideAs Superseded"}},
    {"each vendor counts from 0",
     {{TOOL("x", ""), CARD("index:0") "; :vendor 'NVIDIA' ; :deviceIndex 0 ."},
      {TOOL("y", ""), CARD("index:0") "; :vendor 'AMD' ; :deviceIndex 0 ."},
      {TOOL("z", ""), CARD("index:0") MENTION "; :deviceIndex 0 ."}},
     "index:0 index:0.2 ", {"setAsideAs OnlyMentioned"}},
    {"Slurm and Kubernetes add no cards",
     {{TOOL("xml", ALL), TWO_A100},
      {SCHEDULER("slurm", ALL), GRES("big", "0") "." GRES("big", "1") "; :schedulerAllocated true ."},
      {SCHEDULER("k8s", ALL), CARD("resource:0") "; :resourceName 'r' ." CARD("resource:1") "."}},
     "GPU-a GPU-b ", {"GPU-b schedulerAllocated true", "GPU-a resourceName r"}, {"setAside"}},
    {"a GRES type finds its model",
     {{TOOL("xml", ALL), NVIDIA("a", "01", "0") A100 NVIDIA("b", "02", "1") "; :model 'NVIDIA A10' ."},
      {SCHEDULER("slurm", ALL), GRES("a10", "0") "." GRES("a100", "1") "."}},
     "GPU-a GPU-b ", {"GPU-a gresType a100\n", "GPU-b gresType a10\n"}},
    {"a display card is passed over",
     {{TOOL("xml", ALL), NVIDIA("0", "00", "0") "; :model 'T400' ."
                         NVIDIA("a", "01", "1") A100 NVIDIA("b", "02", "2") A100},
      {SCHEDULER("slurm", ALL), GRES("x", "0") "." GRES("x", "1") "."}},
     "GPU-0 GPU-a GPU-b ", {"GPU-a gresIndex 0", "GPU-b gresIndex 1"}},
    {"an ambiguous GRES is neither guessed nor counted",
     {{TOOL("xml", ALL), NVIDIA("a", "01", "0") A100 NVIDIA("b", "02", "1") "; :model 'L4' ."},
      {SCHEDULER("slurm", ALL), GRES("x", "0") "."}},
     "GPU-a GPU-b ", {"gres:x:0 setAsideAs PossibleDuplicate"}},
    {"a complete listing outweighs a scheduler's count",
     {{TOOL("xml", ALL), NVIDIA("a", "01", "0") A100},
      {SCHEDULER("slurm", ALL), GRES("a100", "0") "." GRES("a100", "1") "."}},
     "GPU-a ", {"gres:a100:1 setAsideAs Unconfirmed"}},
    {"a partial view does not",
     {{TOOL("xml", ""), NVIDIA("b", "02", "1") A100},
      {SCHEDULER("slurm", ALL), GRES("a100", "0") "." GRES("a100", "1") "."}},
     "GPU-b gres:a100:0 ", {"GPU-b gresIndex 1"}},
    {"built-in graphics are no GRES",
     {{PROBE(ALL), CARD("00") "; :busAddress '00' ; :vendor 'Intel(R)' ."},
      {SCHEDULER("slurm", ALL), GRES("a100", "0") "."}},
     "00 gres:a100:0 "},
    {"one nameless reading of two cards goes to neither",
     {{TOOL("xml", ALL), TWO_A100}, {TOOL("csv", ""), CARD("row:0") "; :freeMemory 1 ."}},
     "GPU-a GPU-b ", {"row:0 setAsideAs PossibleDuplicate"}},
    {"a mention joins its card, or keeps its evidence apart",
     {{TOOL("xml", ALL), NVIDIA("a", "01", "0") A100},
      {TOOL("log", ""), CARD("01") MENTION "; :busAddress '01' ; :xid 13 ."
                        CARD("07") MENTION "; :busAddress '07' ; :xid 79 ."}},
     "GPU-a ", {"GPU-a xid 13", "07 xid 79", "07 type UnmatchedDevice"}, {"GPU-a mentionedOnly"}},
    {"slices follow their card's name",
     {{TOOL("csv", ""), NVIDIA("a", "01", "0") A100},
      {TOOL("table", ""), CARD("01") "; :busAddress '01' ." CUT("01", "1", "9", "14")}},
     "GPU-a GPU-a:mig:1:0 ", {"GPU-a:mig:1:0 partitionOf GPU-a"}},
    {"slices merge by instance, and with a scheduler's by profile",
     {{TOOL("xml", ALL), PARENT CUT("GPU-a", "1", "42144366592", "56") CUT("GPU-a", "2", "42144366592", "42")},
      {PROBE(""), PARENT SLICE("MIG-s") "; :uuid 'MIG-s' ; :partitionOf d:GPU-a ; :gpuInstance 2 ."},
      {SCHEDULER("slurm", ALL), SLICE("g4") "; :migProfile '4g.40gb' ." SLICE("g3") "; :migProfile '3g.40gb' ."}},
     "GPU-a GPU-a:mig:1:0 MIG-s ", {"MIG-s migProfile 3g.40gb", "mig:1:0 migProfile 4g.40gb"}},
    {"slices merge by their number within the card",
     {{TOOL("xml", ALL), PARENT CUT("GPU-a", "1", "9", "14") CUT("GPU-a", "2", "9", "14")
                         "d:GPU-a:mig:1:0 :migIndex 0 . d:GPU-a:mig:2:0 :migIndex 1 ."},
      {TOOL("list", ""), PARENT SLICE("MIG-s") "; :uuid 'MIG-s' ; :partitionOf d:GPU-a ; :migIndex 1 ."}},
     "GPU-a GPU-a:mig:1:0 MIG-s "},
    {"an older layout does not count",
     {{PROBE(ALL AT("08")), PARENT CUT("GPU-a", "7", "9", "14")},
      {TOOL("xml", ALL AT("09")), PARENT CUT("GPU-a", "1", "40", "56")}},
     "GPU-a GPU-a:mig:1:0 ", {"mig:7:0 setAsideAs Superseded"}},
    {"nor does a slice that it alone has",
     {{PROBE(ALL AT("08")), PARENT CUT("GPU-a", "1", "9", "14") CUT("GPU-a", "2", "9", "14")},
      {TOOL("xml", ALL AT("09")), PARENT CUT("GPU-a", "1", "9", "14")}},
     "GPU-a GPU-a:mig:1:0 "},
    {"measured beats reported beats declared, and the loser is kept",
     {{PROBE(AT("07")), NVIDIA("a", "01", "0") "; :memoryCapacity 1000 ."},
      {TOOL("xml", AT("08")), NVIDIA("a", "01", "0") "; :memoryCapacity 2000 ; :gfxTarget 'x' ."},
      {SCHEDULER("slurm", AT("09")), GRES("t", "0") "; :gfxTarget 'y' ."}},
     "GPU-a ", {"GPU-a memoryCapacity 1000", "overruledValue 2000", "keptValue x"},
     {"memoryCapacity 2000", "gfxTarget y"}},
    {"among equals, and for readings, the newer wins",
     {{PROBE(AT("07")), NVIDIA("a", "01", "0") "; :freeMemory 1 ."},
      {TOOL("x", AT("08")), NVIDIA("a", "01", "0") "; :freeMemory 2 ; :computeUnits 5 ."},
      {TOOL("y", AT("09")), NVIDIA("a", "01", "0") "; :computeUnits 6 ."}},
     "GPU-a ", {"freeMemory 2", "computeUnits 6"}, {"freeMemory 1", "disputedProperty freeMemory"}},
    {"rounding and spelling are no disagreement",
     {{PROBE(""), NVIDIA("a", "01", "0") "; :memoryCapacity 81920 ; :driverVersion '535.104.05' " A100},
      {TOOL("x", ""), NVIDIA("a", "01", "0") "; :memoryCapacity 81050 ; :driverVersion '535.104.5' ;"
                      " :model 'a100 sxm4 80GB' ."}},
     "GPU-a ", {"memoryCapacity 81920"}, {"Disagreement", "81050"}},
    {"another size of the model is one",
     {{PROBE(""), NVIDIA("a", "01", "0") A100},
      {TOOL("x", ""), NVIDIA("a", "01", "0") "; :model 'NVIDIA A100-SXM4-40GB' ."}},
     "GPU-a ", {"overruledValue NVIDIA A100-SXM4-40GB", "overruledFrom x.txt"}},
    {"a failure of unknown age stands",
     {{PROBE(AT("09")), NVIDIA("a", "01", "0") "; :uncorrectedErrors 0 ; :temperature 30 ."},
      {TOOL("x", ""), NVIDIA("a", "01", "0") "; :uncorrectedErrors 3 ; :lost true ."}},
     "GPU-a ", {"uncorrectedErrors 3", "lost true"}, {"uncorrectedErrors 0"}},
    {"a card that answered later is not lost",
     {{PROBE(AT("09")), NVIDIA("a", "01", "0") "; :temperature 30 ."},
      {TOOL("x", AT("08")), NVIDIA("a", "01", "0") "; :lost true ."}},
     "GPU-a ", {0}, {"lost"}},
};
// clang-format on

static void check_case(void **state) {
  const Case *test = *state;
  Host host = {0};
  for (size_t i = 0; i < GKG_COUNT(test->inputs) && test->inputs[i].format;
       ++i) {
    const Input *input = &test->inputs[i];
    import(&host, input->format, input->evidence, input->head,
           input->statements);
  }
  assert_string_equal(devices_of(&host), test->devices);
  const char *facts = facts_of(&host);
  for (size_t i = 0; i < GKG_COUNT(test->present) && test->present[i]; ++i) {
    assert_contains(facts, test->present[i]);
  }
  for (size_t i = 0; i < GKG_COUNT(test->absent) && test->absent[i]; ++i) {
    assert_lacks(facts, test->absent[i]);
  }
  host_free(&host);
}

// One tool's view of all the cards, with a random choice of keys.
static void write_view(uint64_t *seed, uint32_t cards, bool declared,
                       GkgBuffer *text) {
  const uint32_t keys = declared ? 0 : random_below(seed, 8);
  for (uint32_t i = 0; i < cards; ++i) {
    const char *name = keys & 1 ? "GPU-" : keys & 2 ? "bus" : "index:";
    gkg_buffer_printf(text, "d:%s%u a :GPUDevice ; :computeUnits %u ", name, i,
                      random_below(seed, 2));
    if (keys & 1) {
      gkg_buffer_printf(text, "; :uuid 'GPU-%u' ", i);
    }
    if (keys & 2) {
      gkg_buffer_printf(text, "; :busAddress 'bus%u' ", i);
    }
    if (keys & 4) {
      gkg_buffer_printf(text, "; :deviceIndex %u ", i);
    }
    gkg_buffer_add_text(text, ".\n");
  }
}

static void check_random_host(uint64_t *seed) {
  static const char *const kinds[] = {"Declared", "Reported", "Measured"};
  static const char *const heads[] = {"", ALL, AT("08"), ALL AT("09")};
  const uint32_t cards = 1 + random_below(seed, 4);
  const uint32_t count = 2 + random_below(seed, 4);
  Host host = {0};
  GkgBuffer text = {0};
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t kind = random_below(seed, 3);
    const char format[] = {(char)('a' + i), '\0'};
    gkg_buffer_truncate(&text, 0);
    write_view(seed, cards, kind == 0, &text);
    import(&host, format, kinds[kind], heads[random_below(seed, 4)], text.data);
  }
  size_t counted = 0;
  for (const char *at = devices_of(&host); *at; ++at) {
    counted += *at == ' ';
  }
  assert_int_equal(counted, cards);
  const char *expected = facts_of(&host);
  for (int round = 0; round < 6; ++round) {
    GkgHostReport *reports = host.kept.items;
    for (uint32_t i = count; i > 1; --i) {
      const uint32_t other = random_below(seed, i);
      const GkgHostReport held = reports[i - 1];
      reports[i - 1] = reports[other];
      reports[other] = held;
    }
    GkgError error;
    GkgReports resolved = {0};
    assert_ok(gkg_host_resolve(policy, reports, count, &resolved, &error),
              error);
    gkg_buffer_truncate(&text, 0);
    spell_reports(&resolved, &text);
    assert_string_equal(text.data, expected);
    gkg_reports_free(&resolved);
  }
  gkg_buffer_free(&text);
  host_free(&host);
}

static void each_card_counts_once_in_any_order(void **state) {
  (void)state;
  uint64_t seed = 4;
  for (int i = 0; i < 200; ++i) {
    check_random_host(&seed);
  }
}

int main(void) {
  struct CMUnitTest tests[GKG_COUNT(cases) + 1] = {
      cmocka_unit_test(each_card_counts_once_in_any_order)};
  for (size_t i = 0; i < GKG_COUNT(cases); ++i) {
    tests[i + 1] = (struct CMUnitTest){cases[i].name, check_case,
                                       .initial_state = (void *)&cases[i]};
  }
  return cmocka_run_group_tests(tests, read_policy, free_policy);
}
