// SPDX-License-Identifier: GPL-2.0
/*
 * Starts the parts of the module when it is loaded, and stops them when it is
 * unloaded.
 */
#include <linux/module.h>

#include "arch/enclave.h"
#include "attach/attach.h"
#include "device/device.h"
#include "device/exec_files.h"
#include "device/health.h"
#include "device/held_file.h"
#include "emit/attempts.h"
#include "emit/event.h"
#include "emit/output.h"
#include "flow/flow.h"
#include "flow/inflight.h"
#include "flow/repeat.h"
#include "flow/sharing.h"
#include "hooks/hooks.h"
#include "object/opaque_id.h"
#include "policy/policy.h"
#include "state/op_state.h"
#include "state/task_flags.h"

/*
 * The parts start in this order and stop in reverse, so each may use those
 * above it.
 */
static const struct {
	int (*start)(void);
	void (*stop)(void);
} parts[] = {
	{ provcap_output_start, provcap_output_stop },
	{ provcap_event_start, provcap_event_stop },
	{ provcap_attempts_start, provcap_attempts_stop },
	{ provcap_task_flags_start, provcap_task_flags_stop },
	{ provcap_op_state_start, provcap_op_state_stop },
	{ provcap_opaque_id_start, NULL },
	{ provcap_enclaves_start, provcap_enclaves_stop },
	{ provcap_inflight_start, provcap_inflight_stop },
	{ provcap_sharing_start, provcap_sharing_stop },
	{ provcap_flow_start, provcap_flow_stop },
	{ provcap_repeats_start, provcap_repeats_stop },
	{ provcap_policy_start, provcap_policy_stop },
	{ NULL, provcap_bursts_cancel },
	{ provcap_held_files_start, provcap_held_files_stop },
	{ NULL, provcap_exec_files_stop },
	{ provcap_hooks_start, provcap_hooks_stop },
	{ provcap_health_start, provcap_health_stop },
	{ provcap_device_start, provcap_device_stop },
};

static void stop_parts(size_t started)
{
	while (started--) {
		if (parts[started].stop)
			parts[started].stop();
	}
}

static int __init provcap_init(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		int error = parts[i].start ? parts[i].start() : 0;

		if (error) {
			stop_parts(i);
			return error;
		}
	}
	pr_info("recording, engine %s\n", provcap_attach_engine());
	return 0;
}

static void __exit provcap_exit(void)
{
	stop_parts(ARRAY_SIZE(parts));
}

module_init(provcap_init);
module_exit(provcap_exit);

MODULE_DESCRIPTION("Provenance recorder");
MODULE_LICENSE("GPL");
MODULE_VERSION(PROVCAP_VERSION);
