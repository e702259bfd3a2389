// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each run hands the filter the next frame and notes its action: one system call for them all. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "verdicts.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct verdicts_run));
} runs SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} filter SEC(".maps");

/* A tail call from a function returns to the function's caller. It is global, or clang would know
 * the result. */
__attribute__((noinline)) int call_filter(struct xdp_md *ctx)
{
	volatile int unreached = XDP_ABORTED;

	bpf_tail_call(ctx, &filter, 0);
	return unreached;
}

SEC("xdp")
int next_verdict(struct xdp_md *ctx)
{
	struct verdicts_frame *frame = (void *)(long)ctx->data;
	const __u32 first = 0;
	struct verdicts_run *run = bpf_map_lookup_elem(&runs, &first);
	__u32 index;

	if (!run || (void *)(frame + 1) > (void *)(long)ctx->data_end)
		return XDP_ABORTED;
	index = run->next++ % VERDICTS_FRAMES;
	*frame = run->frame[index];
	run->action[index] = call_filter(ctx);
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
