// The web page, which is the files of web/ and CodeMirror.
#include "server/request.h"

#include "base/ascii.h"
#include "base/embedded.h"

GKG_EMBEDDED(gkg_web_files);

static const char *type_of(const char *name) {
  static const char *const types[][2] = {{".css", "text/css"},
                                         {".js", "text/javascript"},
                                         {".svg", "image/svg+xml"}};
  for (size_t i = 0; i < GKG_COUNT(types); ++i) {
    if (gkg_text_ends(name, types[i][0])) {
      return types[i][1];
    }
  }
  return "text/html";
}

/// Files go by their names alone, whichever folder they were embedded from.
static GkgStatus send_file(GkgRequest *request, const char *name,
                           GkgError *error) {
  for (const GkgEmbedded *file = gkg_web_files; file->path; ++file) {
    if (gkg_text_same(strrchr(file->path, '/') + 1, name)) {
      request->type = type_of(name);
      fwrite(file->text, 1, file->length, request->out);
      return GKG_OK;
    }
  }
  return GKG_REFUSE(request, 404, error, "the page has no file %.200s", name);
}

static GkgStatus send_page(GkgRequest *request, GkgError *error) {
  return send_file(request, "index.html", error);
}

static GkgStatus send_asset(GkgRequest *request, GkgError *error) {
  return send_file(request, request->path + strlen("/assets/"), error);
}

const GkgRoute gkg_page_route = {
    .method = "GET",
    .path = "/",
    .summary = "The web page. It holds no facts, and asks for the token itself",
    .access = GKG_ACCESS_OPEN,
    .lane = GKG_LANE_NONE,
    .handle = send_page,
    .produces = GKG_TYPES("text/html"),
};

const GkgRoute gkg_asset_route = {
    .method = "GET",
    .path = "/assets/{name}",
    .summary = "A script, style sheet or image of the web page",
    .access = GKG_ACCESS_OPEN,
    .lane = GKG_LANE_NONE,
    .handle = send_asset,
};
