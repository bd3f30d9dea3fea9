// SPDX-License-Identifier: GPL-2.0
/* Dispatches the provcap program to its commands. */
#include "cli.h"

static const struct command *const commands[] = {
	&record_command,
	&tail_command,
	&export_command,
	&trace_command,
	&detect_command,
	&sessions_command,
	&ps_command,
	&index_command,
	&status_command,
	&doctor_command,
	&selftest_command,
	&policy_command,
	&keygen_command,
	&verify_command,
	&sgx_command,
	&release_command,
	NULL,
};

static int dispatch(int argc, char **argv, GError **error)
{
	return run_chosen_command(
		"Record where everything on this host came from, and trace it.",
		commands, argc, argv, error);
}

int main(int argc, char **argv)
{
	return run_program("provcap", dispatch, argc, argv);
}
