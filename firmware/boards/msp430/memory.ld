/* The MSP430F1611, held to the 8 kB of RAM that the paper's nodes have. */
MEMORY {
    RAM : ORIGIN = 0x1100, LENGTH = 0x2000
    ROM : ORIGIN = 0x4000, LENGTH = 0xbfe0
    RESET : ORIGIN = 0xfffe, LENGTH = 2
}
ENTRY(reset)
SECTIONS {
    .text : { *(.text*) *(.rodata*) . = ALIGN(2); } > ROM
    .data : { *(.data*) . = ALIGN(2); } > RAM AT > ROM
    .bss : { *(.bss*) *(COMMON) } > RAM
    .reset_vector : { KEEP(*(.reset_vector)) } > RESET
}
__data = ADDR(.data);
__data_image = LOADADDR(.data);
__data_bytes = SIZEOF(.data);
__bss = ADDR(.bss);
__bss_bytes = SIZEOF(.bss);
__stack = ORIGIN(RAM) + LENGTH(RAM);
