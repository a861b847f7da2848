; Start-up for the MSP430F1611, and the routines that clang expects of a run-time library.
; Arguments and results are in r12 to r15. Each takes a time that depends on shift counts alone.

	.macro routine name
	.section .text.\name, "ax", @progbits
	.global \name
	.type \name, @function
\name:
	.endm

	routine reset
	mov #__stack, r1
	mov #0x5a80, &0x120		; the watchdog off
	mov #__data, r12
	mov #__data_image, r13
	mov #__data_bytes, r14
	call #memcpy
	mov #__bss, r12
	clr r13
	mov #__bss_bytes, r14
	call #memset
	call #main

	.section .reset_vector, "a", @progbits
	.word reset

	routine __mspabi_mpyi_hw
	mov r12, &0x130
	mov r13, &0x138
	mov &0x13a, r12
	ret

	routine __mspabi_mpyl_hw
	mov r12, &0x130
	mov r14, &0x138
	mov r12, &0x134
	mov &0x13a, r12
	mov &0x13c, &0x13a
	mov r15, &0x138
	mov r13, &0x134
	mov r14, &0x138
	mov &0x13a, r13
	ret

	routine __mspabi_slll
	and #31, r14
	jz 2f
1:	rla r12
	rlc r13
	dec r14
	jnz 1b
2:	ret

	routine __mspabi_srll
	and #31, r14
	jz 2f
1:	clrc
	rrc r13
	rrc r12
	dec r14
	jnz 1b
2:	ret
