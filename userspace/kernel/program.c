// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/program.h"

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
	/* libbpf has numbers of its own, which strerror() does not know. */
	if (!kernel_reason[0])
		libbpf_strerror(error, kernel_reason, sizeof(kernel_reason));
	return kernel_reason;
}

static int refuse(int error)
{
	if (error == EPERM)
		return fail("not permitted to load BPF programs; run this as root");
	if (error == ENOMEM)
		return fail("cannot get kernel memory for the XDP program or its maps; free some");
	if (error == EROFS)
		return fail(
			"cannot pin the maps: the BPF file system is read-only; remount it read-write");
	return fail(
		"the kernel refused the XDP program or its maps: %s. Bloomwall needs Linux 6.1.75 or later; BLOOMWALL_DEBUG=1 shows the details",
		libbpf_reason(error));
}

const char *program_name(enum program which)
{
	static const char *const names[] = { "", PROGRAM_NAME "_frags", PROGRAM_BARE_NAME };

	return names[which];
}

struct bpf_object *program_open(const char *pin_dir, enum program which)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = PROGRAM_NAME,
		    .pin_root_path = pin_dir);
	struct bpf_program *program;
	struct bpf_object *object;
	size_t size;
	const void *bytes = bloomwall_bpf__elf_bytes(&size);

	libbpf_capture();
	object = bpf_object__open_mem(bytes, size, &options);
	if (!object) {
		refuse(errno);
		return NULL;
	}
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program,
					  !strcmp(bpf_program__name(program), program_name(which)));
	return object;
}

int program_load(const char *pin_dir, enum program which)
{
	struct bpf_object *object = program_open(pin_dir, which);
	const struct bpf_program *wanted;
	int result;

	if (!object)
		return -1;
	wanted = bpf_object__find_program_by_name(object, program_name(which));
	result = bpf_object__load(object) ? -1 : 0;
	if (!result && wanted)
		result = fcntl(bpf_program__fd(wanted), F_DUPFD_CLOEXEC, 3);
	if (result < 0)
		refuse(errno);
	bpf_object__close(object);
	return result;
}
