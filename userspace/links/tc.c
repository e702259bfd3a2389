// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/tc.h"

#include <bpf/bpf.h>
#include <errno.h>

#include "kernel/program.h"
#include "links/clsact.h"

/* From Linux 6.6, and so not in Debian 12's headers. */
#define TCX_INGRESS 46
#define TCX_FIRST (1U << 3)
#define TCX_PROGRAMS_MAX 64

static enum bpf_attach_type tcx_type(struct tc_hook hook)
{
	return TCX_INGRESS + hook.side;
}

/* Returns 0 or an errno, which is EINVAL from a kernel without tcx. */
static int tcx_read(struct tc_hook hook, struct vec *programs)
{
	uint32_t ids[TCX_PROGRAMS_MAX], count = ARRAY_SIZE(ids);
	const int error = -bpf_prog_query((int)hook.index, tcx_type(hook), 0, NULL, ids, &count);

	for (uint32_t i = 0; !error && i < count; i++)
		*vec_push(programs, struct tc_program) = (struct tc_program){ hook, .id = ids[i] };
	return error;
}

int tc_read(const struct vec *indexes, struct vec *programs, struct error *error)
{
	const uint32_t *index;
	int code = 0;

	vec_for_each(index, indexes) {
		for (enum tc_side side = 0; side < TC_SIDES && code != EINVAL; side++) {
			code = tcx_read((struct tc_hook){ *index, side }, programs);
			if (code && code != EINVAL && code != ENODEV)
				return error_fail(
					error, "cannot list the tc programs: %m; run this as root");
		}
	}
	return clsact_read(indexes, programs, error);
}

int tc_attach(struct tc_hook hook, int program, struct tc_program *attached, struct error *error)
{
	LIBBPF_OPTS(bpf_prog_attach_opts, options, .flags = TCX_FIRST);
	AUTO_VEC struct vec others = { 0 };
	struct bpf_prog_info info = { 0 };
	uint32_t size = sizeof(info);

	libbpf_capture();
	if (bpf_obj_get_info_by_fd(program, &info, &size))
		return errno;
	*attached = (struct tc_program){ hook, .id = info.id };
	if (tcx_read(hook, &others) == EINVAL)
		return clsact_attach(program, attached, error);
	return -bpf_prog_attach_opts(program, (int)hook.index, tcx_type(hook), &options);
}

static int tcx_replace(const struct tc_program *old, int program)
{
	AUTO_CLOSE const int fd = bpf_prog_get_fd_by_id(old->id);
	LIBBPF_OPTS(bpf_prog_attach_opts, options, .flags = BPF_F_REPLACE, .replace_prog_fd = fd);

	if (fd < 0)
		return errno;
	return -bpf_prog_attach_opts(program, (int)old->hook.index, tcx_type(old->hook), &options);
}

int tc_replace(const struct tc_program *old, int program)
{
	libbpf_capture();
	return old->handle ? clsact_replace(old, program) : tcx_replace(old, program);
}

static int tcx_detach(const struct tc_program *attached)
{
	AUTO_CLOSE const int fd = bpf_prog_get_fd_by_id(attached->id);

	if (fd < 0)
		return errno;
	return -bpf_prog_detach2(fd, (int)attached->hook.index, tcx_type(attached->hook));
}

int tc_detach(const struct tc_program *attached, struct error *error)
{
	libbpf_capture();
	return attached->handle ? clsact_detach(attached, error) : tcx_detach(attached);
}

const char *tc_reason(int error)
{
	if (error == EPERM)
		return "not permitted; run this as root, with CAP_NET_ADMIN";
	if (error == CLSACT_INGRESS_ONLY)
		return "its `ingress` qdisc has no egress side, and this kernel has no tcx; give it a `clsact` qdisc instead, which takes the same filters under `tc filter add dev IFACE ingress`";
	if (error == CLSACT_ABSENT)
		return "the kernel has neither tcx nor the modules sch_ingress and cls_bpf (CONFIG_NET_SCH_INGRESS, CONFIG_NET_CLS_BPF)";
	return libbpf_reason(error);
}
