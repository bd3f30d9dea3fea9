/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say where a fleet's store is. A command has one file that includes this. */
#ifndef PROVCAP_CLI_STORE_OPTIONS_H
#define PROVCAP_CLI_STORE_OPTIONS_H

#include "ship/collector.h"

static struct provcap_collector_options store_options;

/* clang-format off */
#define STORE_OPTIONS \
	{ "store", 0, 0, G_OPTION_ARG_FILENAME, &store_options.url, \
	  "Ask the ClickHouse that the hosts ship their graphs to", "URL" }, \
	{ "basic-auth-file", 0, 0, G_OPTION_ARG_FILENAME, &store_options.basic_path, \
	  "Log in to it with the USER:PASSWORD that this holds", "FILE" }, \
	{ "ca", 0, 0, G_OPTION_ARG_FILENAME, &store_options.ca_path, \
	  "Trust only the certificates in this PEM file", "FILE" }
/* clang-format on */

#endif
