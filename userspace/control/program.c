// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "control/program.h"

#include <fcntl.h>

#include "base/message.h"
#include "bloomwall.skel.h"

static char kernel_reason[256];

static int remember(enum libbpf_print_level level, const char *format, va_list arguments)
{
	static const char marker[] = "Kernel error message: ";
	char message[sizeof(kernel_reason)];
	const char *found;

	if (level != LIBBPF_WARN)
		return 0;
	if (getenv("BLOOMWALL_DEBUG"))
		return vfprintf(stderr, format, arguments);
	vsnprintf(message, sizeof(message), format, arguments);
	found = strstr(message, marker);
	if (found) {
		found += strlen(marker);
		snprintf(kernel_reason, sizeof(kernel_reason), "%.*s", (int)strcspn(found, "\n"),
			 found);
	}
	return 0;
}

void libbpf_capture(void)
{
	kernel_reason[0] = '\0';
	libbpf_set_print(remember);
}

const char *libbpf_reason(int error)
{
	return kernel_reason[0] ? kernel_reason : strerror(error);
}

static int refuse(int error)
{
	if (error == EPERM)
		return fail("not permitted to load BPF programs; run this as root");
	if (error == EROFS)
		return fail(
			"cannot pin the maps: the BPF file system is read-only; remount it read-write");
	return fail(
		"the kernel refused the XDP program or its maps: %s. Bloomwall needs Linux 6.1.75 or later; BLOOMWALL_DEBUG=1 shows the details",
		strerror(error));
}

int program_load(const char *pin_dir, enum program which)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .pin_root_path = pin_dir);
	struct bpf_program *wanted = NULL, *program;
	struct bloomwall_bpf *skeleton;
	int result;

	libbpf_capture();
	skeleton = bloomwall_bpf__open_opts(&options);
	if (!skeleton)
		return refuse(errno);
	if (which != PROGRAM_NONE)
		wanted = which == PROGRAM_BARE ? skeleton->progs.bloomwall_bare :
						 skeleton->progs.bloomwall_frags;
	bpf_object__for_each_program(program, skeleton->obj)
		bpf_program__set_autoload(program, program == wanted);
	result = bloomwall_bpf__load(skeleton) ? -1 : 0;
	if (!result && wanted)
		result = fcntl(bpf_program__fd(wanted), F_DUPFD_CLOEXEC, 3);
	if (result < 0)
		refuse(errno);
	bloomwall_bpf__destroy(skeleton);
	return result;
}
