// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/requirements.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"

#define OLDEST_KERNEL "6.1"

static struct utsname running_kernel(void)
{
	struct utsname kernel = { 0 };

	uname(&kernel);
	return kernel;
}

static bool is_too_old(void)
{
	const struct utsname kernel = running_kernel();

	return strverscmp(kernel.release, OLDEST_KERNEL) < 0;
}

bool kernel_shows_programs(void)
{
	uint32_t id;

	return bpf_prog_get_next_id(0, &id) != -EPERM;
}

int kernel_check(struct error *error)
{
	const struct utsname kernel = running_kernel();

	if (syscall(SYS_bpf, -1, NULL, 0) < 0 && errno == ENOSYS)
		return error_fail(
			error,
			"Linux %s has no bpf() system call here; Bloomwall needs a kernel with CONFIG_BPF_SYSCALL, and no sandbox that hides it",
			kernel.release);
	if (!kernel_shows_programs())
		return error_fail(
			error,
			"not permitted to open BPF programs; run this as root, with CAP_SYS_ADMIN and CAP_NET_ADMIN");
	if (is_too_old())
		error_warn(error,
			   "Linux %s is older than " OLDEST_KERNEL
			   ", the oldest that Bloomwall supports",
			   kernel.release);
	return 0;
}

static int say_lacking(const char *kind, const char *name, struct error *error)
{
	const struct utsname kernel = running_kernel();

	return error_fail(error,
			  "Linux %s lacks the BPF %s%s; Bloomwall needs Linux " OLDEST_KERNEL
			  " or later, built with that",
			  kernel.release, kind, name);
}

static int check_program(const struct bpf_program *program, struct error *error)
{
#define HELPER_NAME(name, ...) #name
	static const char *const helpers[] = { __BPF_FUNC_MAPPER(HELPER_NAME) };
	const enum bpf_prog_type type = bpf_program__type(program);
	const struct bpf_insn *code = bpf_program__insns(program);

	if (!libbpf_probe_bpf_prog_type(type, NULL))
		return say_lacking("program type ", libbpf_bpf_prog_type_str(type), error);
	for (size_t i = 0; code && i < bpf_program__insn_cnt(program); i++) {
		const uint32_t helper = code[i].imm;

		if (code[i].code == (BPF_JMP | BPF_CALL) && !code[i].src_reg &&
		    helper < ARRAY_SIZE(helpers) && !libbpf_probe_bpf_helper(type, helper, NULL))
			return say_lacking("helper bpf_", helpers[helper], error);
	}
	return 0;
}

int kernel_explain_refusal(const struct bpf_object *object, struct error *error)
{
	struct bpf_program *program;
	const struct bpf_map *map;

	bpf_object__for_each_map(map, object)
		if (!libbpf_probe_bpf_map_type(bpf_map__type(map), NULL))
			return say_lacking("map type ", libbpf_bpf_map_type_str(bpf_map__type(map)),
					   error);
	bpf_object__for_each_program(program, object)
		if (bpf_program__autoload(program) && check_program(program, error))
			return -1;
	/* Without it, a function of the program cannot be handed the packet. */
	if (!access("/sys/kernel", F_OK) && access("/sys/kernel/btf/vmlinux", F_OK))
		return say_lacking("option ", "CONFIG_DEBUG_INFO_BTF", error);
	return is_too_old() ? say_lacking("features of Linux ", OLDEST_KERNEL, error) : 0;
}
