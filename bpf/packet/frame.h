/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The bytes of a frame: an XDP buffer in BPF, plain memory for `replay` and the fuzzer. */
#pragma once

#include "filter/platform.h"

#include <bpf/bpf_endian.h>

#ifdef __bpf__
#define bw_frame xdp_md

BW_INLINE __u32 bw_frame_linear(const struct bw_frame *frame)
{
	__u64 length = (const char *)(long)frame->data_end - (const char *)(long)frame->data;

	BW_OPAQUE(length);
	return length;
}

/* @length bytes at a small @offset, if they lie in the linear area. */
BW_INLINE const void *bw_frame_direct(const struct bw_frame *frame, __u64 offset, __u32 length)
{
	const char *bytes = (const char *)(long)frame->data + offset;

	BW_OPAQUE(bytes);
	__builtin_assume(bytes);
	return bytes + length > (const char *)(long)frame->data_end ? NULL : bytes;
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

BW_INLINE __u32 bw_frame_linear(const struct bw_frame *frame)
{
	return frame->length;
}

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

/* libbpf's byte swaps know nothing of sparse's types. */
#ifdef __CHECKER__
#define BW_FORCE __attribute__((force))
#else
#define BW_FORCE
#endif

#define BW_HEADER_BYTES_MAX 40

/*
 * The parser is compiled twice. The quick pass makes no call: it reads the linear area in place and
 * gives up on anything unusual. The thorough pass copies each header to @copy and takes any frame.
 */
struct bw_reader {
	struct bw_frame *frame;
	void *copy; /* BW_HEADER_BYTES_MAX bytes */
	bool quick;
};

/* The result is good until the next read. */
BW_INLINE const void *bw_read(const struct bw_reader *reader, __u32 offset, __u32 length)
{
	if (reader->quick)
		return bw_frame_direct(reader->frame, offset, length);
	return bw_frame_copy(reader->frame, offset, reader->copy, length) ? reader->copy : NULL;
}

/*
 * Network-order fields, at any alignment. BPF loads them whole, as it does everywhere in a packet;
 * memcpy() would load them byte by byte there.
 */
BW_INLINE __u16 bw_get16(const void *header, __u32 offset)
{
	__be16 value;

#ifdef __bpf__
	value = *(const __be16 *)((const char *)header + offset);
#else
	memcpy(&value, (const char *)header + offset, sizeof(value));
#endif
	return bpf_ntohs((BW_FORCE __u16)value);
}

BW_INLINE __u32 bw_get32(const void *header, __u32 offset)
{
	__be32 value;

#ifdef __bpf__
	value = *(const __be32 *)((const char *)header + offset);
#else
	memcpy(&value, (const char *)header + offset, sizeof(value));
#endif
	return bpf_ntohl((BW_FORCE __u32)value);
}

BW_INLINE __u8 bw_get8(const void *header, __u32 offset)
{
	return ((const __u8 *)header)[offset];
}

enum bw_parse {
	BW_PARSE_IP,
	BW_PARSE_NOT_IP,
	BW_PARSE_CUT_OFF, /* no whole, valid IP header; from the quick pass, anything it gave up on
			   */
};
