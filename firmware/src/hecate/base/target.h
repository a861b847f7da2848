/* Chooses the kernels. Assembly files include this too. */
#ifndef HC_TARGET_H
#define HC_TARGET_H

#if defined(__AVR__)
#define HC_AVR 1
#elif defined(__ARM_ARCH_7EM__)
#define HC_CORTEX_M 1
#elif defined(__MSP430__)
#define HC_MSP430 1
#elif defined(__or1k__)
#define HC_OPENRISC 1
#endif

/* With no cache anywhere, reading a table takes the same time at every index. */
#if HC_AVR || HC_MSP430
#define HC_CACHELESS 1
#endif

#endif
