// SPDX-License-Identifier: GPL-2.0
/*
 * Attaches the sites of all the files in this folder, and then describes the
 * processes that are already running.
 */
#include "arch/enclave.h"
#include "attach/attach.h"
#include "hooks.h"

/*
 * The process sites are attached first and detached last, because the exit hook
 * releases the operation state that other hooks claim for a thread.
 */
static const struct provcap_site *const tables[] = {
	provcap_process_sites,
	provcap_alternative_sites,
	provcap_file_sites,
	provcap_name_sites,
	provcap_attribute_sites,
	provcap_splice_sites,
	provcap_mapping_sites,
	provcap_tcp_sites,
	provcap_socket_sites,
	provcap_message_sites,
	provcap_datagram_sites,
	provcap_sctp_sites,
	provcap_vsock_sites,
	provcap_ipc_sites,
	provcap_other_process_sites,
	provcap_credential_sites,
	provcap_namespace_sites,
	provcap_cgroup_sites,
	provcap_kernel_sites,
	provcap_eviction_sites,
	provcap_session_sites,
	provcap_denial_sites,
	provcap_clock_sites,
	provcap_dns_sites,
	provcap_translation_sites,
	provcap_enclave_sites,
	NULL,
};

int provcap_hooks_start(void)
{
	int error = provcap_attach(tables);
	u32 next_pid = 0;

	if (error)
		return error;

	error = provcap_describe_running(&next_pid);
	if (error)
		provcap_detach();
	return error;
}

void provcap_hooks_stop(void)
{
	provcap_detach();
}
