// The routes of the gates in Slurm and Kubernetes.
#include "report/admission.h"
#include "report/json.h"
#include "server/commands.h"
#include "server/state.h"

static GkgStatus answer_gate(GkgRequest *request, GkgError *error) {
  return gkg_request_answer(request, &gkg_answer_gate, error);
}

const GkgRoute gkg_gate_route = {
    .method = "POST",
    .path = "/api/gate",
    .summary = "Rule on an sbatch script or a manifest as the gates do",
    .lane = GKG_LANE_CHECK,
    .handle = answer_gate,
    .consumes = GKG_TYPES(GKG_TYPE_JSON),
    .produces = GKG_COMMAND_TYPES,
    .example = "{\"gate\": {\"candidates\": \"gpu[01-16]\"}, \"file\": "
               "\"#!/bin/sh\\n#SBATCH --gpus=1\\n#GPUKG --memory 60GiB\\n\"}",
};

static GkgStatus admit(GkgRequest *request, GkgError *error) {
  json_t *answer = NULL;
  GKG_TRY(gkg_admission_answer(request->graph, gkg_buffer_text(&request->body),
                               request->body.length, request->now,
                               &request->server->arrivals, &answer, error));
  return gkg_json_write(answer, request->out, error);
}

const GkgRoute gkg_admission_route = {
    .method = "POST",
    .path = "/api/admission",
    .summary = "Answer a Kubernetes AdmissionReview, as a validating webhook",
    .lane = GKG_LANE_CHECK,
    .handle = admit,
    .parameters =
        (const GkgParameter[]){
            {"timeout", "Ignored. The API server adds it, and keeps the time"},
            {NULL}},
    .consumes = GKG_TYPES(GKG_TYPE_JSON),
    .produces = GKG_TYPES(GKG_TYPE_JSON),
    .example = "{\"apiVersion\": \"admission.k8s.io/v1\", \"kind\": "
               "\"AdmissionReview\", \"request\": {\"uid\": \"1\", "
               "\"operation\": \"CREATE\", \"object\": {\"kind\": \"Pod\", "
               "\"spec\": {\"containers\": [{\"resources\": {\"limits\": "
               "{\"nvidia.com/gpu\": \"1\"}}}]}}}}",
};
