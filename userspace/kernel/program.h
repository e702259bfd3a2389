/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The XDP object that is built into the command. */
#pragma once

enum program {
	PROGRAM_NONE,
	PROGRAM_ETHERNET,
	PROGRAM_BARE, /* for links with no Ethernet header */
};

/* All of the object's programs have names that start with this. */
#define PROGRAM_NAME "bloomwall"
#define PROGRAM_BARE_NAME "bloomwall_bare"

const char *program_name(enum program which);

/* The object, set to load only @which over the maps in @pin_dir; NULL on failure. */
struct bpf_object *program_open(const char *pin_dir, enum program which);

/*
 * Creates and pins the maps that @pin_dir lacks, and loads one program over them. Returns its fd,
 * 0 for PROGRAM_NONE, or -1.
 */
int program_load(const char *pin_dir, enum program which);

/* Keeps libbpf's warnings off stderr, and forgets the last. */
void libbpf_capture(void);

/* The reason that the kernel gave libbpf since libbpf_capture(), or else that of @error. */
const char *libbpf_reason(int error);
