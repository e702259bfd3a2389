/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The bytes of a frame: an XDP buffer in BPF, plain memory for `replay` and the fuzzer. */
#pragma once

#include "filter/platform.h"

#ifdef __bpf__
#define bw_frame xdp_md

/* The verifier bounds packet offsets by 64 KiB. No linear area is longer than this. */
#define BW_LINEAR_MAX 0x7fff

/* @length bytes at @offset, if they lie in the linear area. */
BW_INLINE const void *bw_frame_direct(const struct bw_frame *frame, __u64 offset, __u32 length)
{
	const char *bytes;

	if (!__builtin_constant_p(offset))
		BW_OPAQUE(offset);
	if (offset > BW_LINEAR_MAX)
		return NULL;
	bytes = (const char *)(long)frame->data + offset;
	if (bytes + length > (const char *)(long)frame->data_end)
		return NULL;
	__builtin_assume(bytes);
	return bytes;
}

/* Copies bytes from anywhere in a multi-buffer frame. */
BW_INLINE bool bw_frame_copy(struct bw_frame *frame, __u32 offset, void *to, __u32 length)
{
	return !bpf_xdp_load_bytes(frame, offset, to, length);
}
#else
struct bw_frame {
	const __u8 *data;
	__u32 length;
};

BW_INLINE const void *bw_frame_direct(const struct bw_frame *frame, __u64 offset, __u32 length)
{
	return offset + length <= frame->length ? frame->data + offset : NULL;
}

BW_INLINE bool bw_frame_copy(struct bw_frame *frame, __u32 offset, void *to, __u32 length)
{
	const void *bytes = bw_frame_direct(frame, offset, length);

	if (bytes)
		memcpy(to, bytes, length);
	return bytes;
}
#endif
