"""Quality components after ISO/IEC 29794-5. They approximate the standard, and do not conform to it."""
