/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how the work of a server is divided into requests. */
#ifndef PROVCAP_REQUESTS_H
#define PROVCAP_REQUESTS_H

#include "timeline.h"

/* Set the unit of each act of a server. */
void provcap_requests_divide(struct provcap_timeline *timeline);

#endif
