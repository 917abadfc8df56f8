// Checks a job against a file of device facts:
//
//   cc check.c $(pkg-config --cflags --libs gpukg) -o check
//   ./check fleet.ttl memory 60GiB gpus 2
#include <gkg/check.h>
#include <gkg/gpukg.h>

static GkgStatus check(GkgGraph *graph, GkgJob *job, char **words,
                       GkgReport **report, GkgError *error) {
  const GkgFile fleet = {.path = words[0], .role = GKG_ROLE_DATA};
  GkgStatus status = gkg_graph_load_builtin(graph, error);
  if (status == GKG_OK) {
    status = gkg_graph_load_files(graph, &fleet, 1, error);
  }
  for (++words; status == GKG_OK && *words; words += 2) {
    status = gkg_job_set(job, words[0], words[1], error);
  }
  return status == GKG_OK ? gkg_check(graph, job, report, error) : status;
}

int main(int argc, char **argv) {
  if (argc < 2 || argc % 2 != 0) {
    fputs("usage: check FLEET [OPTION VALUE]...\n", stderr);
    return 2;
  }
  GkgGraph *graph = gkg_graph_new(NULL);
  GkgJob *job = gkg_job_new();
  GkgReport *report = NULL;
  GkgError error = {.status = GKG_NO_MEMORY, .message = "out of memory"};
  int exit_code = 2;
  if (graph && job && check(graph, job, argv + 1, &report, &error) == GKG_OK) {
    puts(gkg_verdict_name(gkg_report_verdict(report)));
    for (size_t i = 0; gkg_report_placement(report, i); ++i) {
      puts(gkg_report_placement(report, i));
    }
    exit_code = (int)gkg_report_verdict(report);
  } else {
    gkg_error_write(&error, stderr);
  }
  gkg_report_free(report);
  gkg_job_free(job);
  gkg_graph_free(graph);
  return exit_code;
}
