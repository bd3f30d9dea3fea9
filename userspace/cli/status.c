// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli.h"
#include "format/status.h"
#include "lib/device.h"

static gboolean json;

static int run(char **operands, GError **error)
{
	struct provcap_device *device = provcap_device_open(error);
	struct provcap_status status;

	if (device && provcap_device_status(device, &status, error)) {
		if (json)
			provcap_status_print_json(stdout, &status);
		else
			provcap_status_print_text(stdout, &status);
	}
	provcap_device_close(device);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object",
	  NULL },
	G_OPTION_ENTRY_NULL,
};

const struct command status_command = {
	.name = "status",
	.summary = "Show the health of the module",
	.options = options,
	.run = run,
};
