#!/bin/sh
#SBATCH --gres=gpu:2
#SBATCH --time=4:00:00
#GPUKG --memory 30GiB --needs bf16
srun python train.py
