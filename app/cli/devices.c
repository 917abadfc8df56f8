#include "cli/answer.h"
#include "cli/ignored.h"

static const GkgOptionGroup options = {
    "Options",
    (const GkgOption[]){{"json", NULL, "Print the list as JSON"}, {NULL}}};

static GkgStatus run(GkgCall *call, GkgError *error) {
  const GkgAsking asking = {&gkg_answer_devices, &options,
                            .review = gkg_call_note_ignored};
  return gkg_call_answer(call, &asking, error);
}

const GkgCommand gkg_devices_command = {
    .name = "devices",
    .summary = "List the devices, with their memory and health",
    .details = "What no source reports is shown as ?, and as null in JSON.",
    .examples = "gpukg devices\n"
                "gpukg devices --data gpu07.xml --data gpu08.xml --json\n",
    .groups = {&options, &gkg_source_options, &gkg_limit_options,
               &gkg_server_options},
    .run = run,
};
