// SPDX-License-Identifier: GPL-2.0
/*
 * Models the ENCLS instruction in software, with ordinary memory as the enclave
 * page cache (EPC), so that the kernel's SGX driver runs on any CPU.
 *
 * It measures an enclave as the CPU does, but checks no RSA signature and runs
 * no enclave code. Unlike on hardware, EDBGWR may write all of a TCS, so that a
 * test can set up a saved register frame.
 */
#include <crypto/sha2.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 17, 0)
typedef struct sha256_ctx model_sha256_t;
#else
typedef struct sha256_state model_sha256_t;
#endif

#define EPC_ORDER 10
#define TCS_READABLE 72
#define MEASURED_CHUNK 256
#define INVALID_MEASUREMENT 4

static struct entry {
	struct entry *secs; /* NULL while the page is free */
	u64 offset;
	bool is_tcs;
	model_sha256_t measurement; /* used only for a SECS page */
} map[1 << EPC_ORDER];

static void *epc;
u64 model_signer[4];

void model_cpuid(u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	*eax = *ebx = *ecx = *edx = 0;
	if (subleaf == 0) {
		*eax = 1;
	} else if (subleaf == 1) {
		*eax = SGX_ATTR_DEBUG | SGX_ATTR_MODE64BIT |
		       SGX_ATTR_PROVISIONKEY;
		*ecx = 3;
	} else if (subleaf == SGX_CPUID_EPC) {
		epc = (void *)__get_free_pages(GFP_KERNEL | GFP_DMA32,
					       EPC_ORDER);
		*eax = epc ? virt_to_phys(epc) | SGX_CPUID_EPC_SECTION : 0;
		*ecx = PAGE_SIZE << EPC_ORDER;
	}
}

static struct entry *entry_of(const void *address)
{
	return &map[(address - epc) / PAGE_SIZE];
}

static struct sgx_secs *secs_of(const struct entry *entry)
{
	return epc + (entry->secs - map) * PAGE_SIZE;
}

static void measure(struct entry *entry, const char *name, const void *values,
		    size_t size)
{
	u8 block[SHA256_BLOCK_SIZE] = { 0 };

	strscpy(block, name, 8);
	memcpy(block + 8, values, size);
	sha256_update(&entry->secs->measurement, block, sizeof(block));
}

int __ecreate(struct sgx_pageinfo *info, void *page)
{
	struct sgx_secs *secs = memcpy(page, (void *)info->contents, PAGE_SIZE);
	struct {
		u32 frame_pages;
		u64 size;
	} __packed values = { secs->ssa_frame_size, secs->size };
	struct entry *entry = entry_of(page);

	if (!is_power_of_2(secs->size) || secs->base % secs->size ||
	    !secs->ssa_frame_size)
		return GENERAL_FAULT;
	*entry = (struct entry){ entry };
	sha256_init(&entry->measurement);
	measure(entry, "ECREATE", &values, sizeof(values));
	return 0;
}

int __eadd(struct sgx_pageinfo *info, void *page)
{
	u64 flags = ((struct sgx_secinfo *)info->metadata)->flags;
	struct entry *entry = entry_of(page);

	entry->secs = entry_of((void *)info->secs);
	entry->offset = info->addr - secs_of(entry)->base;
	entry->is_tcs = (flags & SGX_SECINFO_PAGE_TYPE_MASK) == SGX_SECINFO_TCS;
	memcpy(page, (void *)info->contents, PAGE_SIZE);
	measure(entry, "EADD", (u64[]){ entry->offset, flags },
		2 * sizeof(u64));
	return 0;
}

int __eextend(void *secs, void *chunk)
{
	struct entry *entry = entry_of(chunk);
	u64 offset = entry->offset + offset_in_page(chunk);

	measure(entry, "EEXTEND", &offset, sizeof(offset));
	sha256_update(&entry->secs->measurement, chunk, MEASURED_CHUNK);
	return 0;
}

int __einit(void *sigstruct, void *token, void *secs)
{
	model_sha256_t measurement = entry_of(secs)->measurement;
	const struct sgx_sigstruct *signature = sigstruct;
	u8 hash[SHA256_DIGEST_SIZE];

	sha256_final(&measurement, hash);
	if (memcmp(hash, signature->body.mrenclave, sizeof(hash)))
		return INVALID_MEASUREMENT;
	sha256(signature->modulus, sizeof(signature->modulus), hash);
	return memcmp(hash, model_signer, sizeof(hash)) ?
		       SGX_INVALID_EINITTOKEN :
		       0;
}

int __eremove(void *page)
{
	entry_of(page)->secs = NULL;
	memset(page, 0xdb, PAGE_SIZE);
	return 0;
}

/*
 * provcap must never try a debug access to a production enclave, so an attempt
 * warns, which fails the test.
 */
static bool is_debuggable(const struct entry *entry)
{
	return !WARN_ON(!entry->secs ||
			!(secs_of(entry)->attributes & SGX_ATTR_DEBUG));
}

int __edbgrd(void *address, void *word)
{
	const struct entry *entry = entry_of(address);

	if (!is_debuggable(entry) ||
	    (entry->is_tcs && offset_in_page(address) >= TCS_READABLE))
		return GENERAL_FAULT;
	memcpy(word, address, sizeof(long));
	return 0;
}

int __edbgwr(void *address, void *word)
{
	if (!is_debuggable(entry_of(address)))
		return GENERAL_FAULT;
	memcpy(address, word, sizeof(long));
	return 0;
}

MODULE_DESCRIPTION("The SGX driver on a modelled CPU, for tests");
MODULE_LICENSE("GPL");
