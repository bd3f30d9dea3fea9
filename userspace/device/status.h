/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the module's status in each format of 'provcap status'. */
#ifndef PROVCAP_STATUS_H
#define PROVCAP_STATUS_H

#include <provcap/ioctl.h>
#include <stdio.h>

#define PROVCAP_DEAD_RECORDER_ADVICE                                                                \
	"a recorder died, so its unread records are kept and new ones drop once the ring is full: " \
	"save them with 'provcap record -o DIR', or give them up with 'provcap release'"

void provcap_status_print_text(FILE *out, const struct provcap_status *status);
/* Prints a summary on one line, with the time, for --watch. */
void provcap_status_print_line(FILE *out, const struct provcap_status *status);
void provcap_status_print_json(FILE *out, const struct provcap_status *status);
void provcap_status_print_prometheus(FILE *out,
				     const struct provcap_status *status);

/* Returns NULL for a cause that is newer than this program. */
const char *provcap_drop_cause_name(unsigned int cause);

#endif
