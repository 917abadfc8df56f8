// What the readers of nvidia-smi's text forms share: clean lines, and a way to
// build the elements that its XML would hold.
#ifndef GKG_IMPORT_NVIDIA_SMI_TEXT_H
#define GKG_IMPORT_NVIDIA_SMI_TEXT_H

#include "import/nvidia_smi.h"

/// Where in a clean line the text that marks a form starts, or NULL.
typedef const char *(*GkgSmiMark)(const char *line);

/// Whether one of the first `line_limit` lines has the mark, other than in a
/// quoted string. `hint` is text that such a line must hold, and may be empty.
bool gkg_smi_has_mark(const char *text, size_t length, const char *hint,
                      size_t line_limit, GkgSmiMark mark);

/// A reader's place in its input. The first failure stays in the emitter's
/// status and ends the lines, so a reader checks once, by gkg_smi_text_status.
typedef struct {
  GkgSmiLog *log;
  GkgXmlCursor rest;
  char *line;        ///< Without escapes, label or trailing blanks.
  uint32_t number;   ///< Of that line.
  bool unterminated; ///< It is the last, and has no line end.
  const char *label; ///< The "gpu07:" that pdsh or srun put before each line.
  size_t margin;     ///< Bytes before the first mark, after any label.
  GkgXml *root;      ///< The report being built, or NULL.
} GkgSmiText;

/// Fails if the marked lines have different labels, which means several hosts.
GkgSmiText gkg_smi_text_open(GkgSmiLog *log, const char *format,
                             GkgSmiMark mark);

/// Moves to the next line, which the reader may change and keep.
bool gkg_smi_text_next(GkgSmiText *text);
GKG_NODISCARD GkgStatus gkg_smi_text_status(const GkgSmiText *text);

GKG_PRINTF(3)
void gkg_smi_text_fail(GkgSmiText *text, const char *help, const char *format,
                       ...);
void gkg_smi_text_note(GkgSmiText *text, const char *message);

/// Warns that the last value may be cut short, if the line has no line end.
void gkg_smi_text_note_open_end(GkgSmiText *text);

/// Warns if the latest snapshot gives memory but no MIG mode, since a divided
/// card then looks whole.
void gkg_smi_text_note_mig_unknown(GkgSmiText *text, const char *remedy);

/// Drops the unfinished report: with a note after whole ones, else as a
/// failure.
void gkg_smi_text_cut_short(GkgSmiText *text);

/// The report being built, which is started if there is none.
GkgXml *gkg_smi_text_root(GkgSmiText *text);

/// Keeps the line if it is about a card that could not be opened.
bool gkg_smi_text_take_complaint(GkgSmiText *text);

/// Hands the report being built, if any, to the log.
void gkg_smi_text_finish(GkgSmiText *text);

/// Makes the format one of several views, told apart by `names`.
void gkg_smi_text_name_view(GkgSmiText *text, uint32_t names);

/// Summed over a set of names, this identifies the set.
uint32_t gkg_smi_name_code(const char *name);

/// Copies, or fails and gives NULL.
char *gkg_smi_text_copy(GkgSmiText *text, const char *from, size_t length);

/// Adds a last child, borrowing both strings. This and gkg_smi_put give NULL,
/// and accept it as `parent`, after a failure.
GkgXml *gkg_smi_add(GkgSmiText *text, GkgXml *parent, const char *name,
                    const char *value);

/// Finds or makes the element at `path`, and sets it unless `value` is NULL.
GkgXml *gkg_smi_put(GkgSmiText *text, GkgXml *parent, const char *path,
                    const char *value);

/// Cuts the next word from `*rest`. Empty at the end.
char *gkg_smi_word(char **rest);

/// Whether `text` is one to nine digits.
bool gkg_smi_is_count(const char *text);

#endif
