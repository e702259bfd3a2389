// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/clsact.h"

#include <arpa/inet.h>
#include <bpf/libbpf.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <string.h>

#include "kernel/program.h"
#include "links/netlink.h"

/*
 * Our filters' handles are far from those that other tools take. Each also says whether Bloomwall
 * made the qdisc, which nothing else in the kernel could record.
 */
#define HANDLE_FIRST 0xb1000000U
#define HANDLE_OWN_QDISC 0x10000U
#define HANDLE_COUNTER 0xffffU

struct qdisc {
	uint32_t index;
	bool has_egress;
};

struct filter {
	struct tc_program program;
	bool runs; /* it is a filter of the first chain, and not only the head of a priority */
	bool admits_ours; /* a priority holds one kind of filter, for one protocol */
};

struct filter_dump {
	struct tc_hook hook;
	struct vec *filters;
};

static bool is_kind(const struct nlmsghdr *message, const char *kind)
{
	const char *found = netlink_attribute(message, sizeof(struct tcmsg), TCA_KIND);

	return found && !strcmp(found, kind);
}

static const struct qdisc *qdisc_of(const struct vec *qdiscs, uint32_t index)
{
	const struct qdisc *qdisc;

	vec_for_each(qdisc, qdiscs)
		if (qdisc->index == index)
			return qdisc;
	return NULL;
}

static void read_qdisc(const struct nlmsghdr *message, void *qdiscs)
{
	const struct tcmsg *header = mnl_nlmsg_get_payload(message);

	if (is_kind(message, "clsact") || is_kind(message, "ingress"))
		*vec_push(qdiscs, struct qdisc) =
			(struct qdisc){ header->tcm_ifindex, is_kind(message, "clsact") };
}

static int read_qdiscs(struct vec *qdiscs, struct error *error)
{
	const struct tcmsg all = { 0 };

	return netlink_ask(&(struct netlink_question){ .type = RTM_GETQDISC,
						       .header = &all,
						       .header_bytes = sizeof(all),
						       .each = read_qdisc,
						       .context = qdiscs,
						       .optional = true },
			   error);
}

static void read_filter(const struct nlmsghdr *message, void *context)
{
	const struct tcmsg *header = mnl_nlmsg_get_payload(message);
	const uint32_t *chain = netlink_attribute(message, sizeof(*header), TCA_CHAIN);
	const bool runs_first = !chain || !*chain;
	const struct nlattr *options, *option;
	const struct filter_dump *dump = context;
	struct filter *filter = vec_push(dump->filters, struct filter);

	*filter = (struct filter){
		.program = { dump->hook, .handle = header->tcm_handle,
			     .priority = TC_H_MAJ(header->tcm_info) >> 16 },
		.runs = runs_first && header->tcm_handle,
		.admits_ours = !runs_first || (is_kind(message, "bpf") &&
					       TC_H_MIN(header->tcm_info) == htons(ETH_P_ALL)),
	};
	filter->program.stays_first = filter->program.priority == 1 && !filter->admits_ours;
	if (!runs_first || !is_kind(message, "bpf"))
		return;
	mnl_attr_for_each(options, message, sizeof(*header))
		if (mnl_attr_get_type(options) == TCA_OPTIONS)
			mnl_attr_for_each_nested(option, options)
				if (mnl_attr_get_type(option) == TCA_BPF_ID)
					filter->program.id = mnl_attr_get_u32(option);
}

/* An ingress qdisc answers for the egress side too, with its ingress filters. */
static int read_filters(const struct qdisc *qdisc, struct vec *filters, struct error *error)
{
	static const uint32_t minors[TC_SIDES] = { TC_H_MIN_INGRESS, TC_H_MIN_EGRESS };

	for (enum tc_side side = 0; qdisc && side <= qdisc->has_egress; side++) {
		const struct tcmsg header = { .tcm_ifindex = (int)qdisc->index,
					      .tcm_parent = TC_H_MAKE(TC_H_CLSACT, minors[side]) };
		struct filter_dump dump = { { qdisc->index, side }, filters };

		if (netlink_dump_matching(RTM_GETTFILTER, &header, sizeof(header), read_filter,
					  &dump, error))
			return -1;
	}
	return 0;
}

int clsact_read(const struct vec *indexes, struct vec *programs, struct error *error)
{
	AUTO_VEC struct vec qdiscs = { 0 }, filters = { 0 };
	const struct filter *filter;
	const uint32_t *index;

	if (read_qdiscs(&qdiscs, error))
		return -1;
	vec_for_each(index, indexes)
		if (read_filters(qdisc_of(&qdiscs, *index), &filters, error))
			return -1;
	vec_for_each(filter, &filters)
		if (filter->runs)
			*vec_push(programs, struct tc_program) = filter->program;
	return 0;
}

static struct bpf_tc_hook libbpf_hook(uint32_t index, enum bpf_tc_attach_point point)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = (int)index, .attach_point = point);

	return hook;
}

static struct bpf_tc_hook hook_of(const struct tc_program *program)
{
	return libbpf_hook(program->hook.index,
			   program->hook.side == TC_INGRESS ? BPF_TC_INGRESS : BPF_TC_EGRESS);
}

static int put_filter(const struct tc_program *place, int program, uint32_t flags)
{
	const struct bpf_tc_hook hook = hook_of(place);
	LIBBPF_OPTS(bpf_tc_opts, options, .prog_fd = program, .flags = flags,
		    .handle = place->handle, .priority = place->priority);

	return -bpf_tc_attach(&hook, &options);
}

static bool handle_is_ours(uint32_t handle)
{
	return (handle & ~(HANDLE_OWN_QDISC | HANDLE_COUNTER)) == HANDLE_FIRST;
}

static bool priority_is_open(const struct vec *filters, const struct tc_program *place)
{
	const struct filter *filter;

	vec_for_each(filter, filters)
		if (filter->program.hook.side == place->hook.side &&
		    filter->program.priority == place->priority && !filter->admits_ours)
			return false;
	return true;
}

/* The first priority that will have it, in which the newest filter runs first. */
static void choose_place(const struct vec *filters, bool made_qdisc, struct tc_program *place)
{
	const struct filter *filter;

	place->handle = HANDLE_FIRST | (made_qdisc ? HANDLE_OWN_QDISC : 0);
	vec_for_each(filter, filters)
		if (handle_is_ours(filter->program.handle) &&
		    filter->program.handle >= place->handle)
			place->handle = filter->program.handle + 1;
	for (place->priority = 1; !priority_is_open(filters, place);)
		place->priority++;
}

static int remove_qdisc_if_empty(uint32_t index, struct error *error)
{
	struct bpf_tc_hook hook = libbpf_hook(index, BPF_TC_INGRESS | BPF_TC_EGRESS);
	AUTO_VEC struct vec filters = { 0 };

	if (read_filters(&(struct qdisc){ index, .has_egress = true }, &filters, error))
		return EIO;
	return filters.count ? 0 : -bpf_tc_hook_destroy(&hook);
}

/* The kernel lists the qdiscs of all interfaces at once, so it is asked only where that matters. */
static int check_side(struct tc_hook hook, struct error *error)
{
	AUTO_VEC struct vec qdiscs = { 0 };
	const struct qdisc *qdisc;

	if (hook.side == TC_INGRESS)
		return 0;
	if (read_qdiscs(&qdiscs, error))
		return EIO;
	qdisc = qdisc_of(&qdiscs, hook.index);
	return qdisc && !qdisc->has_egress ? CLSACT_INGRESS_ONLY : 0;
}

int clsact_attach(int program, struct tc_program *attached, struct error *error)
{
	const struct qdisc qdisc = { attached->hook.index, .has_egress = true };
	struct bpf_tc_hook hook = hook_of(attached);
	AUTO_VEC struct vec filters = { 0 };
	int code = -bpf_tc_hook_create(&hook);
	const bool made_qdisc = !code;

	if (code == EEXIST) {
		libbpf_capture();
		code = read_filters(&qdisc, &filters, error) ? EIO :
							       check_side(attached->hook, error);
	}
	if (!code) {
		choose_place(&filters, made_qdisc, attached);
		code = put_filter(attached, program, 0);
	}
	if (code && made_qdisc)
		remove_qdisc_if_empty(qdisc.index, error);
	return code == ENOENT ? CLSACT_ABSENT : code;
}

int clsact_replace(const struct tc_program *old, int program)
{
	return put_filter(old, program, BPF_TC_F_REPLACE);
}

int clsact_detach(const struct tc_program *attached, struct error *error)
{
	const struct bpf_tc_hook hook = hook_of(attached);
	LIBBPF_OPTS(bpf_tc_opts, options, .handle = attached->handle,
		    .priority = attached->priority);
	const int code = -bpf_tc_detach(&hook, &options);

	if (code || !handle_is_ours(attached->handle) || !(attached->handle & HANDLE_OWN_QDISC))
		return code;
	return remove_qdisc_if_empty(attached->hook.index, error);
}
