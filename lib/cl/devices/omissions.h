/* Why a device that the user expects may be missing from the list. OpenCL's loader passes over a driver that
 * fails, and says nothing. Only one thread at a time may add notes. */
#ifndef GPUCL_CL_DEVICES_OMISSIONS_H
#define GPUCL_CL_DEVICES_OMISSIONS_H

void note_omission(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Loads each driver that the loader was told of, and notes those that fail. It may start them. */
void note_failed_drivers(void);

/* All the notes, or "". */
const char *noted_omissions(void);

#endif
