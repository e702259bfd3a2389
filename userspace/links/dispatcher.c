// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/dispatcher.h"

#include <errno.h>
#include <stdlib.h>
#include <xdp/libxdp.h>
#include <xdp/prog_dispatcher.h>

#include "base/message.h"

_Static_assert(LINK_PROGRAMS_MAX >= MAX_DISPATCHER_ACTIONS, "a full dispatcher must fit");

static int print_for_debugging(enum libxdp_print_level level, const char *format, va_list arguments)
{
	(void)level;
	return getenv("BLOOMWALL_DEBUG") ? vfprintf(stderr, format, arguments) : 0;
}

static void silence(void)
{
	libbpf_capture();
	libxdp_set_print(print_for_debugging);
}

static enum xdp_attach_mode mode_of(const struct link *link)
{
	return link->mode == MODE_NATIVE ? XDP_MODE_NATIVE : XDP_MODE_SKB;
}

static int refuse(const char *action, const struct link *link, int error)
{
	return fail("cannot %s the XDP dispatcher on %s: %s; BLOOMWALL_DEBUG=1 shows the details",
		    action, link->name, error == E2BIG ? "it is full" : libbpf_reason(error));
}

int dispatcher_members(const struct link *link, uint32_t ids[LINK_PROGRAMS_MAX])
{
	struct xdp_multiprog *dispatcher;
	struct xdp_program *program = NULL;
	int count = 0;

	silence();
	dispatcher = xdp_multiprog__get_from_ifindex((int)link->index);
	if (libxdp_get_error(dispatcher))
		return -1;
	while (count < LINK_PROGRAMS_MAX &&
	       (program = xdp_multiprog__next_prog(program, dispatcher)))
		ids[count++] = xdp_program__id(program);
	xdp_multiprog__close(dispatcher);
	return count ?: -1;
}

int dispatcher_join(const struct link *link, enum program which)
{
	struct bpf_object *object = program_open(instance_pin_dir(), which);
	DECLARE_LIBXDP_OPTS(xdp_program_opts, options, .obj = object,
			    .prog_name = program_name(which));
	struct xdp_program *program;
	int error;

	if (!object)
		return -1;
	silence();
	program = xdp_program__create(&options);
	error = program ? -xdp_program__attach(program, (int)link->index, mode_of(link), 0) : errno;
	xdp_program__close(program);
	bpf_object__close(object);
	return error ? refuse("join", link, error) : 0;
}

int dispatcher_leave(const struct link *link)
{
	silence();
	for (size_t i = 0; i < link->copies; i++) {
		struct xdp_program *program = xdp_program__from_id(link->copy_ids[i]);
		int error = (int)-libxdp_get_error(program);

		if (!error) {
			error = -xdp_program__detach(program, (int)link->index, mode_of(link), 0);
			xdp_program__close(program);
		}
		if (error)
			return refuse("take a program out of", link, error);
	}
	return 0;
}
