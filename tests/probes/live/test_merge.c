// One card through several drivers is one device, and two cards never are.
#include "probes/live/machine.h"

#define FIRST GPU_UUID("01")
#define SECOND GPU_UUID("02")
#define ROCM                                                                   \
  "platform=ROCm,vendor_id=0x1002,name=gfx90a,board=Board,free=5,"             \
  "extensions=cl_amd_device_attribute_query cl_khr_device_uuid"

static void management_beats_opencl(void **state) {
  (void)state;
  add_nvml("|used=1024|");
  add_icd("CUDA", NVIDIA_ICD "|uuid=2,units=2|uuid=1,units=1");
  probe();
  assert_no_notes();
  assert_devices(2);
  assert_fact(FIRST " model NVIDIA A100-SXM4-80GB");
  assert_fact(FIRST " memoryCapacity 85899345920");
  assert_fact(FIRST " driverVersion 550.90.07");
  assert_fact(FIRST " computeUnits 1");
  assert_fact(SECOND " computeUnits 2");
  assert_fact(FIRST " supports FP64");
  assert_fact(FIRST " runtime runtime:opencl:nvidia-cuda");
}

static void opencl_fills_what_management_lacks(void **state) {
  (void)state;
  add_nvml("|memory=0");
  add_icd("CUDA", NVIDIA_ICD "|bus=0x1a");
  probe();
  assert_devices(1);
  assert_fact(FIRST " memoryCapacity 17179869184");
}

static void the_uuid_decides_before_the_address(void **state) {
  (void)state;
  add_nvml("||");
  add_icd("CUDA", NVIDIA_ICD "|uuid=2,bus=0x1a,units=2");
  probe();
  assert_devices(2);
  assert_fact(SECOND " computeUnits 2");
  assert_fact(SECOND " busAddress 0000:1b:00.0");
}

static void an_address_without_a_domain_finds_its_card(void **state) {
  (void)state;
  add_nvml("|domain=7|domain=8,bus=0x1a");
  add_icd("CUDA", NVIDIA_ICD ",extensions=cl_nv_device_attribute_query"
                             "|bus=0x1a,fail=domain|bus=0x1a,domain=9");
  probe();
  assert_devices(3);
  assert_fact(FIRST " computeUnits 40");
  assert_fact(FIRST " busAddress 0007:1a:00.0");
  assert_no_fact(SECOND " computeUnits");
}

static void sysfs_rocm_and_mesa_show_one_card(void **state) {
  (void)state;
  add_card(0, "0000:c1:00.0", "unique_id=00c0ffee00c0ffee",
           "mem_info_vram_total=68702699520", "mem_info_vram_used=2699520",
           NULL);
  add_icd("AMESA", "platform=rusticl,vendor_id=0x1002|uuid=9,bus=0xc1,units=1");
  add_icd("ROCM", ROCM "|serial=00c0ffee00c0ffee,bus=0xc1,units=104");
  machine.options.launch = true;
  probe();
  assert_no_notes();
  assert_devices(1);
  assert_fact("GPU-00c0ffee00c0ffee model Board");
  assert_fact("GPU-00c0ffee00c0ffee freeMemory 68700000000");
  assert_fact("GPU-00c0ffee00c0ffee computeUnits 104");
  // One driver's support outweighs another's silence.
  assert_fact("GPU-00c0ffee00c0ffee supports FP64");
  assert_no_fact("GPU-00c0ffee00c0ffee lacks FP64");
  assert_int_equal(count_facts(" runtime runtime:"), 2);
  assert_int_equal(count_facts(" verified true"), 2);
}

static void identical_cards_are_never_merged(void **state) {
  (void)state;
  static const char *const twins[] = {"||", "uuid=0,bus=0||", "uuid=1||",
                                      "bus=3||", "uuid=1,bus=3||"};
  for (size_t i = 0; i < GKG_COUNT(twins); ++i) {
    add_icd("ONE", twins[i]);
    probe();
    assert_devices(2);
    assert_int_equal(count_facts(" uuid "), 0);
  }
  add_icd("ONE", "|");
  add_icd("TWO", "|");
  probe();
  assert_devices(2);
  assert_fact("opencl:fake-platform.2:0 model Fake GPU");
  add_nvml("uuid=0,bus=3||");
  probe();
  assert_devices(4);
  assert_fact("nvml:1 busAddress 0000:03:00.0");
}

static void cards_that_share_a_uuid_go_by_address(void **state) {
  (void)state;
  add_nvml("uuid=1|used=1|used=2");
  add_icd("CUDA", NVIDIA_ICD ",uuid=1|bus=0x1b,units=2|bus=0x1a,units=1");
  probe();
  assert_devices(2);
  assert_fact("0000:1b:00.0 usedMemory 2097152");
  assert_fact("0000:1b:00.0 computeUnits 2");
}

static void a_cpu_is_never_merged_into_a_gpu(void **state) {
  (void)state;
  add_nvml("|");
  add_icd("ONE", "|type=2,bus=0x1a");
  probe();
  assert_fact(FIRST " type GPUDevice");
  assert_fact(ANONYMOUS " type CPUDevice");
}

static void a_card_that_cannot_be_told_apart_counts_once(void **state) {
  (void)state;
  add_card(0, "0000:c1:00.0", NULL);
  add_icd("MESA", "platform=Clover|vendor_id=0x1002,name=Radeon|");
  probe();
  assert_devices(2);
  assert_fact("opencl:clover:1 model Fake GPU");
  assert_note("lists Radeon, which no UUID or PCI address tells from the AMD");
}

static void a_lost_card_does_not_come_back_through_opencl(void **state) {
  (void)state;
  add_nvml("|open=15|");
  add_icd("CUDA", NVIDIA_ICD "|uuid=1|uuid=2");
  probe();
  assert_devices(2);
  assert_fact("nvml:0 lost true");
  assert_fact(SECOND " computeUnits 40");
}

static void opencl_under_mig_adds_no_device(void **state) {
  (void)state;
  add_nvml("|slices=2,fail=nvmlDeviceGetMemoryInfo_v2:4 "
           "nvmlDeviceGetMemoryInfo:4");
  add_icd("CUDA", NVIDIA_ICD ",bus=0x1a|uuid=0x21|uuid=1");
  probe();
  assert_devices(3);
  assert_fact(MIG_UUID("21") " maxWorkGroupSize 1024");
  assert_no_fact(MIG_UUID("11") " maxWorkGroupSize");
  assert_no_fact(FIRST " memoryCapacity");
}

// NVML and each of two platforms see some of six identical cards, in any order,
// by UUID, by address or by both.
static void any_mix_of_views_gives_each_card_once(void **state) {
  (void)state;
  enum { CARDS = 6 };
  uint64_t seed = 20;
  for (int round = 0; round < 12; ++round) {
    add_nvml("||||||");
    for (int platform = 0; platform < 2; ++platform) {
      GkgBuffer script = {0};
      gkg_buffer_add_text(&script, NVIDIA_ICD);
      const uint32_t start = random_below(&seed, CARDS);
      for (uint32_t i = 0; i < CARDS; ++i) {
        const uint32_t card = (start + (platform ? CARDS - i : i)) % CARDS;
        const uint32_t known = random_below(&seed, 4);
        if (known) {
          gkg_buffer_printf(&script, "|units=%u,uuid=%u,bus=%u", card + 1,
                            known & 1 ? card + 1 : 0,
                            known & 2 ? card + 0x1a : 0);
        }
      }
      add_icd(platform ? "TWO" : "ONE", gkg_buffer_text(&script));
      gkg_buffer_free(&script);
    }
    probe();
    assert_no_notes();
    assert_devices(CARDS);
    for (unsigned card = 1; card <= CARDS; ++card) {
      char key[64];
      snprintf(key, sizeof key, GPU_UUID("%02x"), card);
      assert_true(!value_of(key, "computeUnits") ||
                  number_of(key, "computeUnits") == card);
    }
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      machine_test(management_beats_opencl),
      machine_test(opencl_fills_what_management_lacks),
      machine_test(the_uuid_decides_before_the_address),
      machine_test(an_address_without_a_domain_finds_its_card),
      machine_test(sysfs_rocm_and_mesa_show_one_card),
      machine_test(identical_cards_are_never_merged),
      machine_test(cards_that_share_a_uuid_go_by_address),
      machine_test(a_cpu_is_never_merged_into_a_gpu),
      machine_test(a_card_that_cannot_be_told_apart_counts_once),
      machine_test(a_lost_card_does_not_come_back_through_opencl),
      machine_test(opencl_under_mig_adds_no_device),
      machine_test(any_mix_of_views_gives_each_card_once),
  };
  MACHINE_MAIN(argc, argv, tests);
}
