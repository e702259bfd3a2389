/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause */
/*
 * The contract of /dev/bloomwall.
 *
 * Whoever can open the device may ask about keys, map the filter read-only, and wait for reloads.
 * The answers come from the BPF maps that XDP reads, through the same lookup.
 *
 * Reserved fields and unused bytes must be zero, and unknown flags are refused. Errors:
 *
 *   ENODATA  no instance is bound, or it has nothing loaded. That is never reported as "clear".
 *   EINVAL   a reserved field, flag, format, family or protocol; maps that are not an instance's
 *   E2BIG    more than BLOOMWALL_BATCH_MAX keys, or a text longer than BLOOMWALL_TEXT_MAX
 *   EFAULT   a bad pointer
 *   ENOENT   no such list; unbinding an instance that is not the bound one
 *   EPERM    binding or unbinding without CAP_NET_ADMIN in the initial user namespace
 *   EBUSY    another instance is bound; too many images are mapped
 *   EACCES   a mapping that could be written or executed
 *   ENOTTY   an unknown command
 *
 * poll() reports POLLIN once the lists were reloaded or the binding changed, and until the same
 * process calls BLOOMWALL_IOC_INFO with BLOOMWALL_INFO_SEEN on the same open file. So each process
 * that shares the file hears of a reload, even one that was forked after it.
 *
 * mmap() takes BLOOMWALL_OFFSET(region). What the regions hold is the private layout of one
 * release, which libbloomwall reads. A mapping keeps its image after a reload. Over all readers,
 * at most BLOOMWALL_MAPPED_MAX different images are mapped at a time.
 */
#ifndef _UAPI_BLOOMWALL_H
#define _UAPI_BLOOMWALL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define BLOOMWALL_DEVICE "/dev/bloomwall"

#define BLOOMWALL_BATCH_MAX 65536
#define BLOOMWALL_TEXT_MAX 4096
#define BLOOMWALL_MAPPED_MAX 16

/*
 * An address or a flow tuple. IPv4 takes the first word of each address. With protocol 0 it is the
 * source alone, which port rules ignore, and the destination and ports are zero.
 */
struct bloomwall_key {
	__be32 src[4];
	__be32 dst[4];
	__be16 src_port;
	__be16 dst_port;
	__u8 family;   /* AF_INET or AF_INET6; a source in ::ffff:0:0/96 means IPv4 */
	__u8 protocol; /* 0, IPPROTO_TCP or IPPROTO_UDP */
	__u16 reserved;
};

/* Bytes, compared exactly. */
struct bloomwall_text {
	__aligned_u64 bytes; /* a pointer */
	__u32 length;
	__u32 reserved;
};

enum bloomwall_verdict {
	BLOOMWALL_CLEAR,
	BLOOMWALL_BLOCKED,
	BLOOMWALL_MAYBE, /* only from an approximate filter; XDP drops it */
};

enum bloomwall_answer_flags {
	BLOOMWALL_ANSWER_COUNT_ONLY = 1 << 0, /* clear: the list that holds it only counts */
	BLOOMWALL_ANSWER_ALLOWED = 1 << 1,    /* clear: listed or banned, but allowed or spared */
	BLOOMWALL_ANSWER_BANNED = 1 << 2,     /* blocked by a live ban */
};

struct bloomwall_answer {
	__u8 verdict;
	__u8 flags;
	__u16 list; /* the list that blocks or counts it, from 1; else 0 */
};

struct bloomwall_lookup {
	struct bloomwall_key key;
	__u32 flags;			/* none yet */
	struct bloomwall_answer answer; /* out */
	__aligned_u64 generation;	/* out: the one whose lists @answer numbers */
};

enum bloomwall_format {
	BLOOMWALL_FORMAT_KEY,  /* struct bloomwall_key */
	BLOOMWALL_FORMAT_IPV4, /* struct in_addr: the fastest */
	BLOOMWALL_FORMAT_IPV6, /* struct in6_addr */
	BLOOMWALL_FORMAT_TEXT, /* struct bloomwall_text */
};

/* A call that fails may have written some of the answers. */
struct bloomwall_batch {
	__aligned_u64 keys;    /* a pointer to @count keys in @format */
	__aligned_u64 answers; /* a pointer to room for @count answers */
	__u32 count;
	__u16 format;
	__u16 flags; /* none yet */
	/* Out. 0 if a reload came midway: each answer is then the old set's or the new set's. */
	__aligned_u64 generation;
};

enum bloomwall_region {
	BLOOMWALL_REGION_LISTS,
	BLOOMWALL_REGION_LIVE,
	BLOOMWALL_REGION_LIVE_RANGES, /* always empty */
	BLOOMWALL_REGION_STATE,	      /* a page whose first __u64 changes with each swap of those */
	BLOOMWALL_REGION_BINDING,     /* the same for binds. Both are odd during a change. */
	BLOOMWALL_REGIONS,
};

#define BLOOMWALL_REGION_SHIFT 36
#define BLOOMWALL_OFFSET(region) ((__u64)(region) << BLOOMWALL_REGION_SHIFT)

enum bloomwall_info_flags {
	BLOOMWALL_INFO_SEEN = 1 << 0,
};

/* All but @flags is output. The call succeeds with nothing bound, and then gives zeros. */
struct bloomwall_info {
	__u32 flags;
	__u32 instance;		  /* the BPF id of the bound instance's state map */
	__aligned_u64 generation; /* 0: no lists are loaded */
	__aligned_u64 bytes[3];	  /* the sizes of the first three regions; 0: empty */
	__u32 lists;
	__u32 layout; /* the version of what the regions hold */
};

enum bloomwall_list_mode {
	BLOOMWALL_LIST_INBOUND = 1 << 0,
	BLOOMWALL_LIST_COUNT_ONLY = 1 << 1,
};

/* All but @number is output. A reload may number the lists differently. */
struct bloomwall_list {
	__u32 number;
	__u32 mode;
	__aligned_u64 generation;
	__aligned_u64 entries;
	char name[96];
};

enum bloomwall_bind_flags {
	BLOOMWALL_BIND_TAKE_OVER = 1 << 0,
};

/*
 * @program is the descriptor of an XDP program that uses exactly two of the instance's maps: the
 * state map, then the main program array. Binding the bound instance again only wakes the pollers.
 */
struct bloomwall_bind {
	__s32 program;
	__u32 flags;
};

#define BLOOMWALL_IOC_TYPE 0xBF
#define BLOOMWALL_IOC_INFO _IOWR(BLOOMWALL_IOC_TYPE, 0x40, struct bloomwall_info)
#define BLOOMWALL_IOC_LIST _IOWR(BLOOMWALL_IOC_TYPE, 0x41, struct bloomwall_list)
#define BLOOMWALL_IOC_LOOKUP _IOWR(BLOOMWALL_IOC_TYPE, 0x42, struct bloomwall_lookup)
#define BLOOMWALL_IOC_BATCH _IOWR(BLOOMWALL_IOC_TYPE, 0x43, struct bloomwall_batch)
#define BLOOMWALL_IOC_BIND _IOW(BLOOMWALL_IOC_TYPE, 0x44, struct bloomwall_bind)
#define BLOOMWALL_IOC_UNBIND _IOW(BLOOMWALL_IOC_TYPE, 0x45, __u32) /* the instance */

#endif
