/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how one client of the device becomes the recorder, whose unread
 * records the ring holds. These functions need process context.
 */
#ifndef PROVCAP_DEVICE_RECORDER_H
#define PROVCAP_DEVICE_RECORDER_H

#include <provcap/ioctl.h>

struct provcap_client;

int provcap_recorder_attach(const struct provcap_client *client,
			    struct provcap_cursor *cursor);
bool provcap_recorder_advance(const struct provcap_client *client,
			      const struct provcap_cursor *cursor);
bool provcap_recorder_leave(const struct provcap_client *client,
			    enum provcap_recorder_state state);
bool provcap_recorder_is(const struct provcap_client *client);
void provcap_recorder_report(struct provcap_status *status);

#endif
