// SPDX-License-Identifier: GPL-2.0
/*
 * Implements 'provcap release', which gives up the records that a dead recorder
 * left unread.
 */
#include <stdlib.h>

#include "cli.h"
#include "device/device.h"

static int run(char **operands, GError **error)
{
	struct provcap_device *device = provcap_device_open(error);

	if (device && provcap_device_attach(device, error))
		provcap_device_detach(device, error);
	provcap_device_close(device);
	return EXIT_SUCCESS;
}

const struct command release_command = {
	.name = "release",
	.summary = "Let the records that a dead recorder left be overwritten",
	.run = run,
};
