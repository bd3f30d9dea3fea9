// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap sgx', which lists enclaves and reads debug enclaves. */
#include <stdlib.h>

#include "cli.h"
#include "records/escape.h"
#include "sgx/debuggee.h"
#include "sgx/print.h"

#define NO_SGX "This machine has no SGX, so there are no enclaves."

static gboolean json, raw;
static char *output;

static bool parse_number(const char *text, const char *what, u64 most,
			 u64 *number, GError **error)
{
	bool hex = !g_ascii_strncasecmp(text, "0x", 2);

	return g_ascii_string_to_unsigned(text + (hex ? 2 : 0), hex ? 16 : 10,
					  0, most, (guint64 *)number, NULL) ||
	       provcap_fail_usage(
		       error,
		       "'%s' is not %s: write it in decimal, or in hex after 0x",
		       text, what);
}

static void list(GError **error)
{
	json_auto_t *enclaves = json_array();
	struct provcap_enclave_next next = { 0 };
	struct provcap_device *device = NULL;

	/* On a machine with no SGX, the answer needs neither the module nor root. */
	if (g_file_test("/sys/class/misc/sgx_enclave", G_FILE_TEST_EXISTS))
		device = provcap_device_open(error);
	while (device && provcap_device_next_enclave(device, &next, error))
		json_array_append_new(enclaves,
				      provcap_enclave_json(&next.enclave,
							   &device->origin));
	provcap_device_close(device);
	if (*error)
		return;
	if (json)
		provcap_json_print(stdout,
				   json_pack("{sb sO}", "sgx", device != NULL,
					     "enclaves", enclaves));
	else if (!json_array_size(enclaves))
		puts(device ? "There are no enclaves." : NO_SGX);
	for (size_t i = 0; !json && i < json_array_size(enclaves); i++)
		provcap_enclave_print(stdout, json_array_get(enclaves, i));
}

/*
 * Prints as much of the range as can be read, and then fails with the reason if
 * that was not all.
 */
static void read_range(struct provcap_debuggee *debuggee, u64 address,
		       u64 length, GError **error)
{
	g_autofree u8 *bytes = g_malloc(PROVCAP_ENCLAVE_READ_MAX);
	struct provcap_enclave_read read;

	while (length &&
	       provcap_debuggee_read(debuggee, address, bytes,
				     MIN(length, PROVCAP_ENCLAVE_READ_MAX),
				     &read, error)) {
		if (raw)
			fwrite(bytes, 1, read.length, stdout);
		else
			provcap_print_hex(stdout, address, bytes, read.length);
		if (!flush_output(error) ||
		    !provcap_debuggee_check_read(debuggee, &read, error))
			return;
		address += read.length;
		length -= read.length;
	}
}

static void show_registers(struct provcap_debuggee *debuggee, GError **error)
{
	struct provcap_sgx_registers registers;

	if (!provcap_thread_stop(debuggee->pid, &registers, error))
		return;
	if (!provcap_thread_is_inside(&registers))
		(void)provcap_fail(error, "thread %d is not inside an enclave",
				   debuggee->pid);
	else if (!provcap_thread_enclave_registers(debuggee, &registers, error))
		g_prefix_error(error, "thread %d: ", debuggee->pid);
	provcap_thread_release(debuggee->pid);
	if (!*error)
		provcap_print_registers(stdout, &registers);
}

static int run(char **operands, GError **error)
{
	guint count = g_strv_length(operands);
	bool reads = count == 4 && !strcmp(operands[0], "read");
	bool dumps = count == 2 && !strcmp(operands[0], "dump") && output;
	struct provcap_debuggee debuggee;
	u64 pid, address = 0, length = 0;

	if (count == 1 && !strcmp(operands[0], "list")) {
		list(error);
		return EXIT_SUCCESS;
	}
	if (!reads && !dumps &&
	    (count != 2 || strcmp(operands[0], "regs") != 0))
		return provcap_fail_usage(
			error,
			"give one of 'list', 'read PID ADDRESS LENGTH', 'regs TID' and 'dump PID -o FILE'");
	if (!parse_number(operands[1], "a pid", G_MAXINT, &pid, error) ||
	    (reads && (!parse_number(operands[2], "an address", G_MAXINT64,
				     &address, error) ||
		       !parse_number(operands[3], "a length", G_MAXINT64,
				     &length, error))))
		return EXIT_USAGE;
	if (provcap_debuggee_open(&debuggee, (pid_t)pid, error)) {
		if (reads)
			read_range(&debuggee, address, length, error);
		else if (dumps)
			provcap_debuggee_dump(&debuggee, output, say, error);
		else
			show_registers(&debuggee, error);
	}
	provcap_debuggee_close(&debuggee);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "List as one JSON object",
	  NULL },
	{ "raw", 0, 0, G_OPTION_ARG_NONE, &raw,
	  "Print what is read as it is, not in hex", NULL },
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	  "Where to write the core", "FILE" },
	G_OPTION_ENTRY_NULL,
};

const struct command sgx_command = {
	.name = "sgx",
	.operands =
		"list | read PID ADDRESS LENGTH | regs TID | dump PID -o FILE",
	.summary = "List SGX enclaves, and read those built for debugging",
	.options = options,
	.least_operands = 1,
	.most_operands = 4,
	.run = run,
};
