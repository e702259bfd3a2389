/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* sparse reads this before each file of the userspace. It mends what the system's headers lack. */
#pragma once

#include <asm/byteorder.h>
#include <pthread.h>

/* The kernel strips __force from the headers that it installs. These keep the types checked. */
#undef __cpu_to_be16
#undef __cpu_to_be32
#undef __be16_to_cpu
#undef __be32_to_cpu
__be16 __cpu_to_be16(__u16 value);
__be32 __cpu_to_be32(__u32 value);
__u16 __be16_to_cpu(__be16 value);
__u32 __be32_to_cpu(__be32 value);

/* glibc's has 0 for a pointer. */
#undef PTHREAD_MUTEX_INITIALIZER
#define PTHREAD_MUTEX_INITIALIZER \
	{                         \
	}

int __builtin_cpu_supports(const char *feature);
