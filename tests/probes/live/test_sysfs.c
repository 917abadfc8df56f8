// AMD cards and the host's memory, from trees of files made here.
#include "probes/live/machine.h"

#include "common/system.h"

#include <sys/stat.h>
#include <unistd.h>

#define CARD "0000:c1:00.0"
#define FILES "sys/bus/pci/devices/" CARD "/"
#define NODES "sys/class/kfd/kfd/topology/nodes/"

static void a_card_is_described(void **state) {
  (void)state;
  add_card(1, CARD, "product_name=AMD Instinct MI210",
           "mem_info_vram_total=68702699520", "mem_info_vram_used=2699520",
           "mem_info_vis_vram_total=268435456", "gpu_busy_percent=88",
           "mem_busy_percent=12", "hwmon/hwmon7/power1_average=41500000",
           "hwmon/hwmon7/power1_cap=300000000",
           "hwmon/hwmon7/temp1_input=46600", "ras/umc_err_count=ue: 2\nce: 90",
           "ras/gfx_err_count=ue: 1\nce: 0", "current_compute_partition=SPX",
           NULL);
  machine_write("sys/module/amdgpu/version", "6.8.5\n");
  machine_write(NODES "0/properties", "gfx_target_version 0\nlocation_id 0\n");
  machine_write(NODES "1/properties",
                "gfx_target_version 110000\nlocation_id 49408\ndomain 1\n");
  machine_write(NODES "2/properties",
                "gfx_target_version 90010\nlocation_id 49408\ndomain 0\n");
  probe();
  assert_no_notes();
  assert_fact(CARD " type GPUDevice");
  assert_fact(CARD " model AMD Instinct MI210");
  assert_fact(CARD " vendor AMD");
  assert_fact(CARD " gfxTarget gfx90a");
  assert_fact(CARD " driverVersion 6.8.5");
  assert_fact(CARD " memoryCapacity 68702699520");
  assert_fact(CARD " freeMemory 68700000000");
  assert_fact(CARD " utilisation 88");
  assert_fact(CARD " memoryUtilisation 12");
  assert_fact(CARD " powerDraw 41.5");
  assert_fact(CARD " powerLimit 300.0");
  assert_fact(CARD " temperature 47");
  assert_fact(CARD " uncorrectedErrors 3");
  assert_fact(CARD " healthChecked true");
  assert_contains(facts(), "/sys/class/drm/card1/device/gpu_busy_percent\n");
}

static void odd_or_missing_files_lose_only_their_facts(void **state) {
  (void)state;
  add_card(0, CARD, "product_name=", "mem_info_vram_total=1000",
           "mem_info_vram_used=1001", "gpu_busy_percent=-1",
           "mem_busy_percent=12 %", "unique_id=0000000000000000",
           "hwmon/hwmon0/power1_average=99999999999999999999999",
           "hwmon/hwmon0/power1_input=7000000", "hwmon/hwmon0/power1_cap=0",
           "hwmon/hwmon0/temp2_input=51000", "ras/umc_err_count=busy", NULL);
  probe();
  assert_fact(CARD " memoryCapacity 1000");
  assert_fact(CARD " powerDraw 7.0");
  assert_fact(CARD " temperature 51");
  // Those three, and its class, host, time, vendor and address.
  assert_int_equal(count_facts("\n" CARD " "), 8);
}

static void only_amdgpu_cards_count(void **state) {
  (void)state;
  add_card(0, "0000:00:02.0", "vendor=0x8086", NULL);
  add_card(1, CARD, NULL);
  add_card(10, "0000:05:00.0", "unique_id=c0ffee", NULL);
  add_card(11, "platform", "uevent=DRIVER=amdgpu\nPCI_SLOT_NAME=0000:06:00.0",
           NULL);
  machine_write("sys/class/drm/card10-DP-1/device/vendor", "0x1002\n");
  machine_write("sys/bus/pci/drivers/radeon/bind", "");
  assert_int_equal(
      symlink("../../drivers/radeon", machine_path(FILES "driver")), 0);
  probe();
  assert_devices(2);
  assert_fact("GPU-0000000000c0ffee busAddress 0000:05:00.0");
  assert_fact("0000:06:00.0 type GPUDevice");
}

static void a_partitioned_card_does_not_offer_its_whole_memory(void **state) {
  (void)state;
  add_card(0, CARD, "current_compute_partition=CPX",
           "mem_info_vram_total=206141652992", NULL);
  probe();
  assert_no_fact(CARD " memoryCapacity");
  assert_note("the AMD card at " CARD " is partitioned (CPX)");
}

static void an_apu_offers_the_memory_that_it_borrows(void **state) {
  (void)state;
  add_card(0, CARD, "mem_info_vram_total=512", "mem_info_vram_used=12",
           "mem_info_gtt_total=9000", "mem_info_gtt_used=1000", NULL);
  machine_write(FILES "hwmon/hwmon2/in1_label", "vddboard\n");
  probe();
  assert_fact(CARD " freeMemory 500");
  machine_write(FILES "hwmon/hwmon2/in1_label", "vddnb\n");
  probe();
  assert_fact(CARD " memoryCapacity 9000");
  assert_fact(CARD " freeMemory 8000");
  machine_write(FILES "mem_info_gtt_total", "900000000000000000\n");
  probe();
  assert_true(number_of(CARD, "freeMemory") < 800000000000000000U);
}

static void a_file_that_never_answers_is_given_up(void **state) {
  (void)state;
  add_card(0, "0000:05:00.0", NULL);
  add_card(1, CARD, NULL);
  assert_int_equal(mkfifo(machine_path(FILES "gpu_busy_percent"), 0600), 0);
  machine.options.seconds = 4;
  probe();
  assert_devices(1);
  assert_note("card1/device/gpu_busy_percent and was stopped after 4 s");
}

static void check_available(uint64_t expected, const char *file) {
  uint64_t bytes = 0;
  char source[PATH_MAX];
  assert_true(gkg_system_available_memory(machine_path("proc"),
                                          machine_path("sys"), &bytes, source));
  assert_int_equal(bytes, expected);
  assert_string_equal(source, machine_path(file));
}

static void host_memory_respects_the_tightest_group(void **state) {
  (void)state;
  uint64_t bytes = 0;
  char source[PATH_MAX];
  machine_write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\n");
  assert_false(
      gkg_system_available_memory(machine_path("proc"), "", &bytes, source));
  machine_write("proc/meminfo",
                "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  machine_write("proc/self/cgroup", "0::/jobs/job7/step0\n");
  machine_write("sys/fs/cgroup/jobs/job7/step0/memory.max", "max\n");
  machine_write("sys/fs/cgroup/jobs/memory.max", "9000000\n");
  check_available(8192000, "proc/meminfo");

  machine_write("sys/fs/cgroup/jobs/job7/memory.max", "5000000\n");
  machine_write("sys/fs/cgroup/jobs/job7/memory.current", "4000000\n");
  machine_write("sys/fs/cgroup/jobs/job7/memory.stat",
                "anon 1\ninactive_file 2000000\nactive_file 500000\n");
  check_available(3500000, "sys/fs/cgroup/jobs/job7/memory.max");
  assert_int_equal(
      gkg_system_total_memory(machine_path("proc"), machine_path("sys")),
      5000000);

  machine_write("sys/fs/cgroup/memory.max", "100\n");
  machine_write("sys/fs/cgroup/memory.current", "101\n");
  check_available(0, "sys/fs/cgroup/memory.max");
}

static void host_memory_respects_a_version_1_group(void **state) {
  (void)state;
  machine_write("proc/meminfo", "MemAvailable: 8000 kB\n");
  machine_write("proc/self/cgroup", "5:cpu:/x\n4:memory:/docker/abc\n0::/\n");
  machine_write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000000\n");
  machine_write("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000000\n");
  check_available(2000000, "sys/fs/cgroup/memory/memory.limit_in_bytes");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      machine_test(a_card_is_described),
      machine_test(odd_or_missing_files_lose_only_their_facts),
      machine_test(only_amdgpu_cards_count),
      machine_test(a_partitioned_card_does_not_offer_its_whole_memory),
      machine_test(an_apu_offers_the_memory_that_it_borrows),
      machine_test(a_file_that_never_answers_is_given_up),
      machine_test(host_memory_respects_the_tightest_group),
      machine_test(host_memory_respects_a_version_1_group),
  };
  MACHINE_MAIN(argc, argv, tests);
}
