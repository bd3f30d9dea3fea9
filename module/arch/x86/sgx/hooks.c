// SPDX-License-Identifier: GPL-2.0
/*
 * Records the life cycle of SGX enclaves, and keeps the table of enclaves up to
 * date.
 *
 * Every value is read from the driver's copy in kernel memory, which the user
 * cannot change. The identity in a signature is used only after EINIT has
 * accepted that signature.
 */
#include <asm/sgx.h>
#include <crypto/sha2.h>
#include <uapi/asm/sgx.h>

#include "flow/flow.h"
#include "hooks/hooks.h"
#include "table.h"
#include "state/op_state.h"

struct create_call {
	const void *key;
	u64 base;
	u64 size;
	u64 attributes;
	u32 ssa_frame_pages;
};

struct file_call {
	struct file *file;
	unsigned int command;
};

static void set_state(struct provcap_enclave *enclave, u32 state)
{
	u32 old = enclave ? READ_ONCE(enclave->state) : 0;

	/* Pairs with the acquire in provcap_enclave_next(). */
	while (enclave && !try_cmpxchg(&enclave->state, &old, old | state))
		;
}

static void add_layout(struct provcap_event *event, u64 base, u64 size,
		       u64 attributes)
{
	provcap_event_add_number(event, PROVCAP_FIELD_ENCLAVE_BASE, base);
	provcap_event_add_number(event, PROVCAP_FIELD_ENCLAVE_SIZE, size);
	provcap_event_add_number(event, PROVCAP_FIELD_ENCLAVE_ATTRIBUTES,
				 attributes);
	provcap_event_add_number(event, PROVCAP_FIELD_ENCLAVE_DEBUG,
				 !!(attributes & SGX_ATTR_DEBUG));
}

static void add_hash(struct provcap_event *event, u16 id, const u8 *hash)
{
	const size_t size = sizeof_field(struct provcap_enclave, mrenclave);
	char *text = provcap_event_scratch(event, 2 * size);

	if (text)
		provcap_event_add(event, id, 0, text,
				  bin2hex(text, hash, size) - text);
}

/*
 * Record an event about an enclave, with everything that the table has on it so
 * far.
 */
static void record(u16 type, const void *key)
{
	const struct provcap_enclave *enclave = provcap_enclave_find(key);
	struct provcap_node node = provcap_enclave_node(key);
	struct provcap_event event;

	provcap_event_begin(&event, type);
	provcap_event_add_node(&event, PROVCAP_FIELD_ENCLAVE, &node);
	if (enclave && enclave->state & PROVCAP_ENCLAVE_CREATED)
		add_layout(&event, enclave->base, enclave->size,
			   enclave->attributes);
	if (enclave && enclave->state & PROVCAP_ENCLAVE_INITIALIZED) {
		add_hash(&event, PROVCAP_FIELD_MRENCLAVE, enclave->mrenclave);
		add_hash(&event, PROVCAP_FIELD_MRSIGNER, enclave->mrsigner);
		provcap_event_add_number(&event, PROVCAP_FIELD_ENCLAVE_PRODUCT,
					 enclave->product_id);
		provcap_event_add_number(&event, PROVCAP_FIELD_ENCLAVE_SVN,
					 enclave->svn);
	}
	provcap_event_submit(&event);
	provcap_flow_node_received(&node, true);
}

PROVCAP_ENTRY_HOOK(sgx_open, (struct file_call *, call),
		   (struct inode *, inode), (struct file *, file))
{
	call->file = file;
	return true;
}

PROVCAP_RETURN_HOOK(sgx_open, (struct file_call *, call), (int, result))
{
	if (result >= 0 && !provcap_enclave_open(call->file))
		provcap_event_lose(PROVCAP_EVENT_ENCLAVE_CREATE);
}

/*
 * A mapping holds a reference to the file, so the release of the file is the
 * end of the enclave.
 */
PROVCAP_FUNCTION_HOOK(sgx_release, (struct inode *, inode),
		      (struct file *, file))
{
	const struct provcap_enclave *enclave =
		provcap_enclave_find(file->private_data);

	/*
	 * An enclave that is not in the table is recorded only if its file was
	 * writable. That leaves out the read-only file from find_driver(),
	 * whose release is deferred until after the hooks are attached.
	 */
	if (enclave ? !!(enclave->state & PROVCAP_ENCLAVE_CREATED) :
		      !!(file->f_mode & FMODE_WRITE))
		record(PROVCAP_EVENT_ENCLAVE_DESTROY, file->private_data);
	provcap_enclave_close(file->private_data);
}

static void record_creation(const struct create_call *call)
{
	struct provcap_enclave *enclave = provcap_enclave_find(call->key);

	if (enclave) {
		enclave->base = call->base;
		enclave->size = call->size;
		enclave->attributes = call->attributes;
		enclave->ssa_frame_pages = call->ssa_frame_pages;
		enclave->pid = current->tgid;
	}
	set_state(enclave,
		  PROVCAP_ENCLAVE_CREATED | (call->attributes & SGX_ATTR_DEBUG ?
						     PROVCAP_ENCLAVE_DEBUG :
						     0));
	record(PROVCAP_EVENT_ENCLAVE_CREATE, call->key);
}

PROVCAP_ENTRY_HOOK(sgx_encl_create, (struct create_call *, call),
		   (struct sgx_encl *, key), (struct sgx_secs *, secs))
{
	*call = (struct create_call){ key, secs->base, secs->size,
				      secs->attributes, secs->ssa_frame_size };
	return true;
}

PROVCAP_RETURN_HOOK(sgx_encl_create, (struct create_call *, call),
		    (int, result))
{
	if (result >= 0)
		record_creation(call);
}

/*
 * The driver is about to add a page, which may still fail. If the page is a
 * thread control structure (TCS), save its offset for the next hook.
 */
PROVCAP_FUNCTION_HOOK(sgx_encl_page_alloc, (struct sgx_encl *, key),
		      (unsigned long, offset), (u64, secinfo_flags))
{
	struct provcap_enclave_state *saved;

	provcap_op_state_release(PROVCAP_OP_ENCLAVE, current);
	if ((secinfo_flags & SGX_SECINFO_PAGE_TYPE_MASK) != SGX_SECINFO_TCS)
		return;
	saved = provcap_op_state_claim(PROVCAP_OP_ENCLAVE, current);
	if (saved)
		*saved = (struct provcap_enclave_state){ key, offset };
	else
		set_state(provcap_enclave_find(key), PROVCAP_ENCLAVE_MORE_TCS);
}

/* The driver calls this once a page has been added. */
PROVCAP_FUNCTION_HOOK(sgx_mark_page_reclaimable, (struct sgx_epc_page *, page))
{
	const struct provcap_enclave_state *saved =
		provcap_op_state_find(PROVCAP_OP_ENCLAVE, current);
	struct provcap_enclave *enclave;

	/*
	 * The driver also calls this when a fault loads an evicted page again.
	 */
	if (!saved || !saved->key || !provcap_in_syscall(ioctl))
		return;
	enclave = provcap_enclave_find(saved->key);
	if (enclave && enclave->tcs_count < PROVCAP_ENCLAVE_TCS_MAX) {
		enclave->tcs[enclave->tcs_count] = saved->tcs;
		WRITE_ONCE(enclave->tcs_count, enclave->tcs_count + 1);
	} else {
		set_state(enclave, PROVCAP_ENCLAVE_MORE_TCS);
	}
	provcap_op_state_release(PROVCAP_OP_ENCLAVE, current);
}

/*
 * The driver hashes the signer's key before EINIT. @modulus points into its
 * copy of SIGSTRUCT, which gives us the rest of that structure.
 */
static void save_signature(const void *modulus)
{
	const struct sgx_sigstruct *signature =
		modulus - offsetof(struct sgx_sigstruct, modulus);
	struct provcap_enclave_state *saved =
		provcap_op_state_find(PROVCAP_OP_ENCLAVE, current);

	if (!saved || !saved->awaits_signature)
		return;
	*saved = (struct provcap_enclave_state){
		.product_id = signature->body.isvprodid,
		.svn = signature->body.isvsvn,
	};
	memcpy(saved->mrenclave, signature->body.mrenclave,
	       sizeof(saved->mrenclave));
}

PROVCAP_FUNCTION_HOOK(__sgx_get_key_hash, (struct crypto_shash *, algorithm),
		      (const void *, modulus), (void *, hash))
{
	save_signature(modulus);
}

/* Since Linux 6.16 the driver has no function of its own for that. */
PROVCAP_FUNCTION_HOOK(sha256, (const u8 *, data), (compat_sha256_size_t, size),
		      (u8 *, hash))
{
	if (size == SGX_MODULUS_SIZE && in_task())
		save_signature(data);
}

static void await_signature(void)
{
	struct provcap_enclave_state *saved =
		provcap_op_state_claim(PROVCAP_OP_ENCLAVE, current);

	if (saved)
		*saved = (struct provcap_enclave_state){ .awaits_signature =
								 true };
}

/* @hash is the hash of the signer's key, which is the enclave's MRSIGNER. */
PROVCAP_FUNCTION_HOOK(sgx_update_lepubkeyhash, (u64 *, hash))
{
	struct provcap_enclave_state *saved =
		provcap_op_state_find(PROVCAP_OP_ENCLAVE, current);

	if (saved)
		memcpy(saved->mrsigner, hash, sizeof(saved->mrsigner));
}

/*
 * EINIT has succeeded, so the identity that the hooks above saved is
 * genuine.
 */
static void take_identity(struct provcap_enclave *enclave)
{
	const struct provcap_enclave_state *saved =
		provcap_op_state_find(PROVCAP_OP_ENCLAVE, current);

	if (!saved || saved->awaits_signature || !enclave) {
		provcap_event_lose(PROVCAP_EVENT_ENCLAVE_INIT);
	} else {
		memcpy(enclave->mrenclave, saved->mrenclave,
		       sizeof(saved->mrenclave));
		memcpy(enclave->mrsigner, saved->mrsigner,
		       sizeof(saved->mrsigner));
		enclave->product_id = saved->product_id;
		enclave->svn = saved->svn;
		set_state(enclave, PROVCAP_ENCLAVE_INITIALIZED);
	}
}

/*
 * Adding pages is a flow into the enclave. It is recorded on entry, because a
 * call that fails may already have added some of them.
 */
PROVCAP_ENTRY_HOOK(sgx_ioctl, (struct file_call *, call), (struct file *, file),
		   (unsigned int, command), (unsigned long, argument))
{
	struct provcap_object object;

	*call = (struct file_call){ file, command };
	provcap_op_state_release(PROVCAP_OP_ENCLAVE, current);
	if (command == SGX_IOC_ENCLAVE_INIT)
		await_signature();
	if (command != SGX_IOC_ENCLAVE_ADD_PAGES)
		return true;
	provcap_object_init(&object, PROVCAP_OBJECT_ENCLAVE, NULL);
	object.node = provcap_enclave_node(file->private_data);
	object.mapped = true;
	provcap_flow(&object, PROVCAP_OUT);
	return false;
}

static void record_ioctl(const struct file_call *call)
{
	const void *key = call->file->private_data;
	struct provcap_enclave *enclave = provcap_enclave_find(key);

	switch (call->command) {
	case SGX_IOC_ENCLAVE_INIT:
		take_identity(enclave);
		record(PROVCAP_EVENT_ENCLAVE_INIT, key);
		break;
	case SGX_IOC_ENCLAVE_PROVISION:
		set_state(enclave, PROVCAP_ENCLAVE_PROVISIONED);
		record(PROVCAP_EVENT_ENCLAVE_PROVISION, key);
		break;
	case SGX_IOC_ENCLAVE_MODIFY_TYPES:
		set_state(enclave, PROVCAP_ENCLAVE_MORE_TCS);
		break;
	}
}

PROVCAP_RETURN_HOOK(sgx_ioctl, (struct file_call *, call), (long, result))
{
	if (result >= 0)
		record_ioctl(call);
	provcap_op_state_release(PROVCAP_OP_ENCLAVE, current);
}

/* These sites keep the table up to date, so no policy detaches or skips them. */
#define DRIVER                                                          \
	.symbol_prefix = provcap_sgx_symbol_prefix, .any_cgroup = true, \
	.optional = !IS_ENABLED(CONFIG_X86_SGX)

const struct provcap_site provcap_enclave_sites[] = {
	{ PROVCAP_FUNCTION(sgx_release), DRIVER },
	{ PROVCAP_FUNCTION(sgx_encl_page_alloc), DRIVER },
	{ PROVCAP_FUNCTION(sgx_mark_page_reclaimable), DRIVER },
	{ PROVCAP_FUNCTION(sgx_update_lepubkeyhash), DRIVER },
	/* A kernel needs one of these two. Without either, enclave.init is counted as lost. */
	{ PROVCAP_FUNCTION(__sgx_get_key_hash),
	  .symbol_prefix = provcap_sgx_symbol_prefix, .any_cgroup = true,
	  .optional = true },
	{ PROVCAP_FUNCTION(sha256), .any_cgroup = true, .optional = true },
	{ PROVCAP_RETURN(sgx_encl_create), DRIVER },
	{ PROVCAP_RETURN(sgx_ioctl), DRIVER },
	{ PROVCAP_RETURN(sgx_open), DRIVER },
	{},
};
