// Passes this process's signals on to a command.
#ifndef GKG_LAUNCH_SIGNALS_H
#define GKG_LAUNCH_SIGNALS_H

/// Catches the signals that are passed on, except those that are ignored.
void gkg_signals_catch(void);

/// Sends them to the keeper at `channel` from now on, or for -1 to none.
void gkg_signals_direct(int channel);

/// The last signal that asked the command to stop, or 0.
int gkg_signals_cancellation(void);

/// Dies of the signal, without a core dump. Returns if that cannot be done, as
/// for the first process of a container.
void gkg_signals_die(int number);

#endif
